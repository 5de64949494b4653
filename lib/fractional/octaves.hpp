#pragma once
#include "tickfit/fractional/hurst.hpp"

#include <Eigen/Core>

namespace tickfit {

/// The noise-aware fits use second differences at the lags 1, 2, 4, ..., 64.
inline constexpr int max_octaves = 7;
/// A lag is used only with this many differences for each of its steps.
inline constexpr std::size_t terms_per_lag = 15;
/// Independent noise of unit variance adds this to the mean square of a second difference.
inline constexpr double noise_gain = 6;

using octave_vector = Eigen::Matrix<double, max_octaves, 1>;
using octave_matrix = Eigen::Matrix<double, max_octaves, max_octaves>;

/// The mean square of a second difference at lag 1, for steps of unit variance.
[[nodiscard]] inline double bend_variance(double hurst) noexcept {
  return 4 - std::exp2(2 * hurst);
}

/// What a window shows at each lag that has enough differences.
struct octaves {
  int size = 0;
  octave_vector mean_squares = octave_vector::Zero();  ///< over `unit`, so that the first is 1
  double unit = 0;
  double effective_count = 0;  ///< of normal differences that would be as precise
  double masked_share = 0;
  double moved_share = 0;    ///< of the bends at lag 1
  double move_kurtosis = 0;  ///< of those that are not zero

  /// Whether the price mostly rests, and moves by one price step when it does not.
  [[nodiscard]] bool on_coarse_step() const noexcept;
  /// The longest four, as if the shortest of them were one step.
  [[nodiscard]] octaves longest() const noexcept;

  /// Sets the status if they cannot be fitted, and the flags that they call for.
  [[nodiscard]] static octaves of(const hurst_estimator& sums, const sample_ring& ring, outcome& result) noexcept;
};

/// Covariances of Gaussian samples are summed over this many lags.
inline constexpr int covariance_lags = 512;
/// The samples' autocovariance, or minus half their variogram, as far as those sums read it.
using autocovariance = Eigen::Array<double, covariance_lags + (2 << (max_octaves - 1)), 1>;

/// An autocovariance that reads on into negative lags.
class two_sided_autocovariance {
public:
  explicit two_sided_autocovariance(const autocovariance& samples) noexcept {
    values_.head<reach>() = samples.segment<reach>(1).reverse();
    values_.tail<autocovariance::SizeAtCompileTime>() = samples;
  }

  /// At `covariance_lags` lags from this one on.
  [[nodiscard]] auto from(int lag) const noexcept { return values_.segment<covariance_lags>(reach + lag); }

private:
  static constexpr int reach = autocovariance::SizeAtCompileTime - covariance_lags;

  Eigen::Array<double, reach + autocovariance::SizeAtCompileTime, 1> values_;
};

/// n times the covariance of the octaves' mean squares.
[[nodiscard]] octave_matrix octave_covariance(const autocovariance& samples) noexcept;
/// The bilinear form of which that is the square.
[[nodiscard]] octave_matrix octave_covariance(const autocovariance& first, const autocovariance& second) noexcept;

/// The 99% point of chi-squared (Wilson and Hilferty 1931).
[[nodiscard]] inline double misfit_limit(int freedom) noexcept {
  constexpr double z_99 = 2.3263;
  const double variance = 2.0 / (9 * freedom);
  const double root = 1 - variance + z_99 * std::sqrt(variance);
  return freedom * root * root * root;
}

}  // namespace tickfit
