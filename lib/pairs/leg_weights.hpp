#pragma once
#include "tickfit/pairs/lagged_sums.hpp"

namespace tickfit {

/// Weighted sums of legs, from their levels' sums of products. If legs are constant or collinear, the weights may not
/// be finite.
class leg_weights {
public:
  leg_weights(lagged_sums::totals totals, std::size_t legs) noexcept : totals_(totals), legs_(legs) {}

  /// The direction of least variance among the standardised legs, scaled so that the first weight is 1.
  [[nodiscard]] leg_values hedge() const noexcept;
  /// Of a leg's least squares residual on the other legs from `first` on.
  [[nodiscard]] leg_values residual(std::size_t leg, std::size_t first = 0) const noexcept;
  /// The sum of squares of a weighted sum, about its mean.
  [[nodiscard]] double scatter(const leg_values& weights) const noexcept;

private:
  [[nodiscard]] double product(std::size_t leg, std::size_t other) const noexcept {
    return totals_[leg * legs_ + other].level_level;
  }

  lagged_sums::totals totals_;
  std::size_t legs_;
};

}  // namespace tickfit
