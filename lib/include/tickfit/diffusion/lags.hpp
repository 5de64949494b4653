#pragma once
#include <algorithm>
#include <cstddef>

namespace tickfit {

/// Fits of diffusions try the lags 1, 4, 16, ...: each is this many times the last.
inline constexpr std::size_t lag_ratio = 4;
/// A lag is tried only if the window has this many samples for each of its steps.
inline constexpr std::size_t min_samples_per_lag = 25;
/// A series that keeps at most this share of a deviation over one lag reverts too fast to be measured.
inline constexpr double too_fast_persistence = 0.2;

/// How many steps before the start of an increment at this lag its instrument lies.
[[nodiscard]] constexpr std::size_t instrument_lag(std::size_t lag) noexcept {
  return std::max<std::size_t>(1, lag / 4);
}

/// How many overlapping increments at this lag tell as much of a variance as one that stands alone.
[[nodiscard]] constexpr double overlap_at(double lag) noexcept {
  return (2 * lag * lag + 1) / (3 * lag);
}

}  // namespace tickfit
