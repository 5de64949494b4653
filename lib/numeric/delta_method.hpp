#pragma once
#include <Eigen/Core>
#include <array>
#include <cmath>

namespace tickfit {

/// The standard errors of `function(theta)`, an array, when theta has this covariance.
template <int Size, class Function>
[[nodiscard]] auto propagated_errors(const Eigen::Matrix<double, Size, 1>& theta,
                                     const Eigen::Matrix<double, Size, Size>& covariance, Function function) noexcept {
  constexpr double step_in_errors = 1e-3;
  const auto centre = function(theta);
  Eigen::Matrix<double, std::tuple_size_v<decltype(centre)>, Size> slopes;
  slopes.setZero();
  for (int k = 0; k < Size; ++k) {
    const double step = step_in_errors * std::sqrt(covariance(k, k));
    if (!(step > 0)) continue;
    const auto moved = function(theta + step * Eigen::Matrix<double, Size, 1>::Unit(k));
    for (std::size_t i = 0; i < centre.size(); ++i)
      slopes(static_cast<Eigen::Index>(i), k) = (moved[i] - centre[i]) / step;
  }
  auto errors = centre;
  for (std::size_t i = 0; i < centre.size(); ++i) {
    const auto slope = slopes.row(static_cast<Eigen::Index>(i));
    errors[i] = std::sqrt(std::max(0.0, slope.dot(slope.lazyProduct(covariance))));
  }
  return errors;
}

}  // namespace tickfit
