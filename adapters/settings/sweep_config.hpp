#pragma once
#include "adapters/settings/series_config.hpp"

namespace tickfit {

inline constexpr std::size_t max_variants = 1024;

/// The swept keys and one value of each, as the user wrote them.
using sweep_tags = std::vector<std::pair<std::string, std::string>>;

/// One set of settings of a backtest.
struct variant {
  sweep_tags tags;  ///< none without a sweep
  engine_settings settings;

  /// "window=30m every=10s".
  [[nodiscard]] std::string label() const;
};

/// Every combination of the values of --sweep, the last varying fastest; without it, one. Throws a usage_error.
[[nodiscard]] std::vector<variant> resolve_variants(const setting_list& config, const input_traits& input);

}  // namespace tickfit
