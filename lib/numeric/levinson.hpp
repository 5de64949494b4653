#pragma once
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>

namespace tickfit {

/// Fills `filter` with the prediction-error filter (1, a_1, ..., a_m) of the autocovariances at lags 0 to m,
/// and returns the variance of its output. Empty if they are not positive definite.
inline std::optional<double> levinson(std::span<const double> covariance, std::span<double> filter) noexcept {
  double error = covariance[0];
  filter[0] = 1;
  for (std::size_t order = 1; order < filter.size(); ++order) {
    double unexplained = 0;
    for (std::size_t i = 0; i < order; ++i) unexplained += filter[i] * covariance[order - i];
    const double reflection = -unexplained / error;
    if (!(std::abs(reflection) < 1)) return std::nullopt;
    filter[order] = 0;
    for (std::size_t i = 0; 2 * i <= order; ++i) {
      const double near = filter[i];
      const double far = filter[order - i];
      filter[i] = near + reflection * far;
      filter[order - i] = far + reflection * near;
    }
    error *= 1 - reflection * reflection;
  }
  return error;
}

}  // namespace tickfit
