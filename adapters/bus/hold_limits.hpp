#pragma once
#include "tickfit/core/tick.hpp"

#include <cstddef>

namespace tickfit {

/// How long ticks wait behind a hole for another path to fill it, and how many of them may.
inline constexpr std::chrono::milliseconds longest_hold{500};
inline constexpr std::size_t most_held_ticks = std::size_t{1} << 17U;

/// Both are on the wall clock, which may be set back.
[[nodiscard]] constexpr bool hold_is_over(timestamp since, timestamp now) noexcept {
  return now >= since + longest_hold || now < since;
}

}  // namespace tickfit
