#pragma once
#include "tickfit/core/tick.hpp"

#include <span>

namespace tickfit {

/// How far apart the successive distinct times of each symbol are. The gaps are zero if there are none.
struct tick_spacing {
  duration median{};
  duration shortest_usual{};     ///< the 10% point, which for bars is their length
  double conflicting_share = 0;  ///< of ticks with the time of the one before, but another price
  bool newest_first = false;
  duration common{};          ///< the longest that divides every gap
  double share_shortest = 0;  ///< of gaps within a twentieth of `shortest_usual`
};

[[nodiscard]] tick_spacing spacing_of(std::span<const tick> ticks);

/// Whether a fair share of the prices fall on Saturdays and Sundays. A market that opens on Sundays alone has none.
[[nodiscard]] bool trades_at_weekends(std::span<const tick> ticks);

/// The median time that a trading day of the busiest symbol covers; zero if its intraday ticks show no night.
/// Each of the `bars` covers the usual gap before it.
[[nodiscard]] duration session_length_of(std::span<const tick> ticks, bool bars);

}  // namespace tickfit
