#pragma once
#include "tickfit/fractional/drift_function.hpp"
#include "tickfit/window/sample_ring.hpp"

namespace tickfit {

/// A number for each step or sample of one coordinate. Single precision halves the cost of filtering.
using step_row = std::vector<float>;

[[nodiscard]] double sum_of_products(const step_row& first, const step_row& second) noexcept;

/// The prediction-error filter of fractional noise plus the steps of white quote noise.
struct step_filter {
  /// `quote_share` is the quote noise's share of a step's variance, from 0 to below 1.
  step_filter(double hurst, double quote_share, std::size_t order);

  std::vector<float> taps;  ///< the first is 1, and multiplies the newest value
  double variance = 1;      ///< of its output, over that of a step
};

/// What a drift adds to a step that stays at each sample.
struct drift_pull {
  std::array<step_row, 2> rows;
  drift_point rate{};  ///< how steeply it falls with the level: the rate of reversion in a step
};

/// What a trapezoid must be multiplied by to be exact for a linear drift with this rate a step.
[[nodiscard]] double trapezoid_gain(double rate) noexcept;

/// A window's steps, each coordinate in units of its noise in a step. Steps over a break, a bad print or a jump are
/// missing, and the few after them are not counted.
class drift_steps {
public:
  /// The ring must not be empty.
  drift_steps(const sample_ring& ring, const window_options& window, const drift_noise& noise);

  [[nodiscard]] std::size_t dimension() const noexcept { return levels_.size(); }
  [[nodiscard]] std::size_t size() const noexcept { return weights_.size(); }
  [[nodiscard]] std::size_t counted() const noexcept { return counted_; }
  /// They are 0 where missing.
  [[nodiscard]] const step_row& moves(std::size_t coordinate) const noexcept { return moves_[coordinate]; }
  /// Where a step starts in the range of a coordinate, from 0 to below 1.
  [[nodiscard]] double height(std::size_t coordinate, std::size_t step) const noexcept;

  /// Of the drift with its present parameters, times `trapezoid_gain`.
  [[nodiscard]] drift_pull pull(drift_function& drift) const;
  /// The moves less the drift at their starts. It is rough and quick: the drift is taken once for each cell of a grid.
  [[nodiscard]] std::array<step_row, 2> rough_residuals(drift_function& drift) const;
  /// How much the drift changes when it is averaged over the level ± `reach`, as a share of its size.
  [[nodiscard]] double blur(drift_function& drift, const drift_point& reach) const noexcept;
  /// Filters the first `size()` values. A missing one is taken to be as predicted; outputs that do not count are 0.
  [[nodiscard]] step_row whiten(const step_filter& filter, const step_row& row) const;

private:
  [[nodiscard]] drift_point state(std::size_t sample) const noexcept;
  void find_cells();

  drift_samples levels_;
  drift_point drift_scale_{};  // from a drift to a step in units of noise
  std::array<step_row, 2> moves_;
  step_row weights_;  // 1 if counted, else 0
  std::size_t counted_ = 0;
  std::vector<std::size_t> missing_;
  drift_point lowest_{max_magnitude, max_magnitude};
  drift_point highest_{-max_magnitude, -max_magnitude};
  std::vector<std::uint16_t> cell_of_step_;
  std::vector<drift_point> cell_means_;
  std::vector<double> cell_counts_;
};

}  // namespace tickfit
