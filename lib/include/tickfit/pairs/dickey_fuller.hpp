#pragma once
#include "tickfit/pairs/lagged_sums.hpp"

namespace tickfit {

/// Least squares of d[t] on u[t - 1] and the `lags` steps before. If it is singular, its numbers are not finite.
struct dickey_fuller_fit {
  std::size_t lags = 0;
  double rows = 0;
  double slope = 0;  ///< the coefficient of u[t - 1]
  double slope_se = 0;
  double lag_total = 0;  ///< the sum of the lagged steps' coefficients
  double residual_deviation = 0;

  [[nodiscard]] double t() const noexcept { return slope / slope_se; }
};

enum class time_direction : std::uint8_t { forward, backward };

[[nodiscard]] dickey_fuller_fit fit_dickey_fuller(const spread_sums& sums, std::size_t lags,
                                                  time_direction direction = time_direction::forward) noexcept;

struct lag_order {
  std::size_t lags = 1;
  bool needed = false;  ///< they fit clearly better than none
};

/// The order from 1 to min(12, points / 20) that is best by Schwarz's criterion.
[[nodiscard]] lag_order choose_lags(const spread_sums& sums) noexcept;

/// The rate of reversion per step, -ln φ, and its 95% interval, by inverting the law of an autoregression's t statistic
/// (Stock 1991). `persistence` is the least squares estimate of φ over `steps` steps, and `error` its standard error.
/// The value is median-unbiased, and nothing is below 0. The upper end is absent if φ may be 0, and all is if that
/// is its estimate.
[[nodiscard]] parameter inverted_rate(double persistence, double error, double steps, std::size_t legs = 1) noexcept;

/// A rate per step, with its error and interval, as one per unit of time.
[[nodiscard]] quantity per_time(quantity rate, double step) noexcept;

}  // namespace tickfit
