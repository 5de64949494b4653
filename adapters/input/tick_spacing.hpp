#pragma once
#include "tickfit/core/tick.hpp"

#include <span>

namespace tickfit {

/// How far apart the successive distinct times of each symbol are. All zero if there are none.
struct tick_spacing {
  duration median{};
  duration shortest_usual{};     ///< the 10% point, which for bars is their length
  double conflicting_share = 0;  ///< of ticks with the time of the one before, but another price
  bool newest_first = false;
};

[[nodiscard]] tick_spacing spacing_of(std::span<const tick> ticks);

}  // namespace tickfit
