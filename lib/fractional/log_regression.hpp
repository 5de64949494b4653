#pragma once
#include "tickfit/fractional/hurst.hpp"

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

}  // namespace tickfit
