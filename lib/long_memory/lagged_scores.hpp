#pragma once
#include "long_memory/window_copy.hpp"
#include "tickfit/long_memory/memory.hpp"

namespace tickfit {

// `scores` has one for each value of the window, and mean 0. No pair spans a break.

/// The number of pairs at each lag.
[[nodiscard]] lag_array pair_counts(const window_copy& window) noexcept;

/// The correlations at lags 0 to `lags`.
[[nodiscard]] lag_array lag_correlations(const window_copy& window, std::span<const float> scores,
                                         std::size_t lags) noexcept;

/// How much clustering of large scores raises the variance of those correlations over a Gaussian series'; at least 1.
[[nodiscard]] double clustering_factor(const window_copy& window, std::span<const float> scores,
                                       const lag_array& correlations) noexcept;

/// Whether the series looks different backwards, at the 1% level. No transform of a Gaussian series does, with
/// or without white noise; a linear process with skewed or heavy-tailed shocks does.
[[nodiscard]] bool irreversible(const window_copy& window, std::span<const float> scores) noexcept;

/// Sets the most extreme 1% of scores to 0, and returns true, if their neighbours follow them clearly less than
/// `correlations` imply: they are then bad prints.
[[nodiscard]] bool blank_lone_extremes(const window_copy& window, std::span<float> scores,
                                       const lag_array& correlations) noexcept;

}  // namespace tickfit
