#pragma once
#include "fractional/octaves.hpp"

namespace tickfit {

/// ln (mean square at lag m) = intercept + 2 hurst ln m, with the covariance of the two.
struct power_law {
  double intercept = 0;
  double hurst = 0;
  double intercept_variance = 0;
  double covariance = 0;
  double hurst_variance = 0;
};

/// By ordinary least squares, as the published methods do; the errors allow for the dependence between
/// lags. Empty if some lag shows no movement.
[[nodiscard]] std::optional<power_law> regress_variations(std::span<const variation_sum> sums,
                                                          const sample_ring& ring) noexcept;

/// Mean square at lag m = amplitude m^(2 hurst) + 6 noise_variance, in the octaves' unit.
struct noisy_power_law {
  double amplitude = 0;
  double hurst = 0;
  double noise_variance = 0;
  Eigen::Matrix3d covariance = Eigen::Matrix3d::Zero();  ///< of (ln amplitude, hurst, noise_variance)
  double misfit = 0;                                     ///< chi-squared, with 3 fewer degrees than octaves
  bool at_bound = false;

  /// By generalised least squares. Averaging over a step acts as noise of negative variance, which
  /// `averaged` allows.
  [[nodiscard]] static noisy_power_law fit(const octaves& data, bool averaged) noexcept;
  /// Makes the tables that `fit` reads, so that no solve has to.
  static void prepare() noexcept;
};

}  // namespace tickfit
