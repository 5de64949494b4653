#pragma once
#include "diffusion/hellinger_rows.hpp"
#include "diffusion/lag_fit.hpp"

namespace tickfit {

/// A fit at one lag whose noise variance is a sum of up to three given functions of the level.
struct variance_fit {
  static constexpr int max_terms = 3;
  /// A column for each function, at each row's level. The first must be positive; unused ones are zero.
  using basis = Eigen::Matrix<double, lag_table::rows, max_terms>;

  lag_fit drift;                 ///< its `noise_variance` is still that of the plain fit
  Eigen::Vector3d coefficients;  ///< of the increment's variance, in the samples' unit
  Eigen::Matrix3d covariance;
};

/// Each row's mean level in the samples' unit; the mean of all for an empty row.
[[nodiscard]] hellinger_rows::row_array row_levels(const lag_table& table, const hellinger_rows& rows) noexcept;

/// Maximises the same affinity as `fit_lag`, starting from its result. Empty if it does not converge.
[[nodiscard]] std::optional<variance_fit> fit_variance(const lag_table& table, const hellinger_rows& rows,
                                                       const lag_fit& plain,
                                                       const variance_fit::basis& wanted) noexcept;

/// Noise that grows with the level skews a step, and the nearest normal law is then a little narrower
/// than the step's, and off its mean.
struct skew_bias {
  /// The share of each correction that is added to the error.
  static constexpr double uncertainty = 0.5;

  double variance_share = 0;  ///< by which the variance reads low
  double drift = 0;           ///< by which the drift does, in the samples' unit

  /// `variances` are each row's, and `growth` is their slope in the level, both in the samples' unit.
  [[nodiscard]] static skew_bias of(const hellinger_rows& rows, const hellinger_rows::row_array& variances,
                                    const hellinger_rows::row_array& growth, double column_width) noexcept;
};

}  // namespace tickfit
