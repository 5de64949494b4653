#pragma once
#include "adapters/settings/keys.hpp"

#include <functional>

namespace tickfit {

struct simulation {
  duration step{};
  std::uint64_t seed = 0;
  std::size_t dimension = 1;
  double ordinary_step = 0;                     ///< the usual size of a move, to size bad prints by
  std::function<void(std::span<double>)> next;  ///< gives each coordinate's next price
};

/// Throws a usage_error if there is no such model, or a setting does not apply to it.
[[nodiscard]] simulation resolve_simulation(const setting_list& config, const std::string& model_name);

/// --ticks, where there is room for `most`; the default shrinks to fit.
[[nodiscard]] std::uint64_t resolve_ticks(const setting_list& config, std::uint64_t most);

}  // namespace tickfit
