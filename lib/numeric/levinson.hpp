#pragma once
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>

namespace tickfit {

/// Fills `filter` with the prediction-error filter (1, a_1, ..., a_m) of the autocovariances at lags 0 to m, and
/// `error` with the variance of its output, or with 0 if they are not positive definite. A vector of numbers solves a
/// problem in each lane.
template <class Number>
void levinson_recursion(const Number* covariance, std::size_t m, Number* filter, Number& error) noexcept {
  const Number zero = {};
  Number left = covariance[0];
  Number predicted = zero;  // minus the next covariance, as the filter so far would have it
  filter[0] = zero + 1;
  for (std::size_t order = 1; order <= m; ++order) {
    const Number reflection = -(covariance[order] + predicted) / left;
    const Number kept = 1 - reflection * reflection;
    left = kept > 0 ? left * kept : zero;
    filter[order] = reflection;
    Number near_sum = reflection * covariance[1];
    Number far_sum = zero;
    std::size_t near = 1;
    std::size_t far = order - 1;
    for (; near < far; ++near, --far) {
      const Number near_tap = filter[near] + reflection * filter[far];
      const Number far_tap = filter[far] + reflection * filter[near];
      filter[near] = near_tap;
      filter[far] = far_tap;
      near_sum += near_tap * covariance[far + 1];
      far_sum += far_tap * covariance[near + 1];
    }
    if (near == far) {
      filter[near] += reflection * filter[near];
      far_sum += filter[near] * covariance[near + 1];
    }
    predicted = near_sum + far_sum;
  }
  error = left;
}

/// The recursion on one problem. Returns the variance; empty if the autocovariances are not positive definite.
inline std::optional<double> levinson(std::span<const double> covariance, std::span<double> filter) noexcept {
  double error = 0;
  levinson_recursion(covariance.data(), filter.size() - 1, filter.data(), error);
  return error > 0 ? std::optional{error} : std::nullopt;
}

}  // namespace tickfit
