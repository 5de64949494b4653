#pragma once
#include "tickfit/density/robust_grid.hpp"
#include "tickfit/density/transition.hpp"

namespace tickfit {

class state_archive;

/// The transition density exactly as Li and Wang (2024) estimate it: a kernel density of the pair
/// (this sample, the next) over that of this sample, with one bandwidth of 1.06 S n^(-1/6) on both axes.
/// It is for comparison: when steps are small beside the spread of the level, it is much too wide.
/// Its estimate has the quantiles only. See `windowed` for the calls.
class pair_density_estimator {
public:
  explicit pair_density_estimator(const window_options& options) noexcept
      : pairs_(options.window, {{{0, 1}, {0, 0}}}, half_width_in_scales) {}

  void advance(const sample_ring& ring) noexcept { pairs_.advance(ring); }
  void rebuild(const sample_ring& ring) noexcept { pairs_.rebuild(ring); }
  [[nodiscard]] transition_estimate solve(const sample_ring& ring) const noexcept;

  /// Within 1% of the peak of the double sum. Empty unless some samples lie near `level`.
  [[nodiscard]] std::optional<forecast_curve> forecast(const sample_ring& ring, double level) const noexcept;

  void exchange_state(state_archive& archive);

private:
  static constexpr double half_width_in_scales = 6;

  robust_grid<2, forecast_curve::nodes> pairs_;
};

}  // namespace tickfit
