#pragma once
#include "tickfit/engine/settings.hpp"

namespace tickfit {

/// How a series' unit of time compares with others.
struct unit_size {
  double seconds = 0;   ///< with days of 24 hours, so that it is the same for every market
  double per_year = 0;  ///< of its market's trading: by its `hours`, or else 252 days of 24 hours
};

/// Empty for a unit of no known length, as a step of ticks is.
[[nodiscard]] std::optional<unit_size> size_of_unit(const series_settings& settings);

}  // namespace tickfit
