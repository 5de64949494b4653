#pragma once
#include <cmath>
#include <numbers>

namespace tickfit {

/// The standard normal quantile; 0 < share < 1.
[[nodiscard]] double normal_score(double share) noexcept;

[[nodiscard]] inline double normal_height(double score) noexcept {
  return std::exp(-score * score / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

}  // namespace tickfit
