#pragma once
#include "adapters/settings/setting_list.hpp"

#include <functional>

namespace tickfit {

/// The largest size that a simulation's settings may have.
inline constexpr double largest_simulated = 1e30;
inline constexpr std::uint64_t usual_simulated_ticks = 10'000;

struct simulation {
  duration step{};
  std::uint64_t seed = 0;
  std::size_t dimension = 1;
  double ordinary_step = 0;                     ///< the usual size of a move, to size bad prints by
  std::function<void(std::span<double>)> next;  ///< gives each coordinate's next price
};

/// Throws a usage_error if there is no such model, or a setting does not apply to it.
[[nodiscard]] simulation resolve_simulation(const setting_list& given, const std::string& model_name);

}  // namespace tickfit
