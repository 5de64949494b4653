#pragma once
#include "tickfit/diffusion/lag_table.hpp"

#include <Eigen/Core>
#include <array>

namespace tickfit {

/// A lag table made ready for Hellinger fits of a normal law to each row. All lengths are in columns.
class hellinger_rows {
public:
  using row_array = Eigen::Array<double, lag_table::rows, 1>;

  /// What smoothing and linear binning add to each row's variance. The model must carry it too
  /// (Basu and Lindsay 1994), or sigma reads 14% high.
  static constexpr double kernel_variance = 1 + 1.0 / 6;

  explicit hellinger_rows(const lag_table& table) noexcept;

  /// For k = 0..4, each row's Σ √(data · model) z^k, where z is the column standardised by the row's
  /// `mean` and `variance`. The sum of the first is the affinity, which a fit maximises.
  [[nodiscard]] std::array<row_array, 5> affinity_moments(const row_array& mean,
                                                          const row_array& variance) const noexcept;

  /// Each row's own noise variance, from the second over the zeroth of its moments under `variance`.
  [[nodiscard]] static row_array residual_variance(const row_array& moment_ratio, const row_array& variance) noexcept {
    constexpr double max_ratio = 1.6;
    const row_array ratio = moment_ratio.min(max_ratio);
    return variance * ratio / (2 - ratio) - kernel_variance;
  }

  [[nodiscard]] const row_array& pairs() const noexcept { return pairs_; }
  /// Each row's mean level, less `mean_level()`; 0 for an empty row.
  [[nodiscard]] const row_array& levels() const noexcept { return levels_; }
  [[nodiscard]] double mean_level() const noexcept { return mean_level_; }

  /// The line through the pairs by least squares, and the variance about it.
  struct plain_line {
    double intercept;
    double slope;
    double variance;
  };
  [[nodiscard]] plain_line least_squares() const noexcept;

private:
  Eigen::Array<float, lag_table::rows, lag_table::columns> roots_;  // of the smoothed cells
  row_array pairs_;
  row_array levels_;
  row_array sums_;  // of the increments, and of their squares
  row_array squares_;
  double mean_level_ = 0;
};

}  // namespace tickfit
