#pragma once
#include "tickfit/diffusion/lag_ladder.hpp"
#include "tickfit/diffusion/reversion.hpp"

namespace tickfit {

/// The squared noise is alpha² + lambda (X - centre)², or equally p0 + p1 y + lambda y² with y = X - mean.
struct pearson_estimate : reversion_estimate {
  parameter lambda;
  parameter sigma;          ///< the noise at the window's mean level
  parameter p0, p1;         ///< only with `reverting`
  parameter alpha, centre;  ///< only if lambda is clearly above 0, without which they mean nothing
};

/// Fits dX = kappa (mean - X) dt + √(alpha² + lambda (X - centre)²) dW as `ou_estimator` fits its model.
/// The status is `outside_domain` if lambda is clearly over 2 kappa, so that the variance is infinite.
class pearson_estimator {
public:
  /// Throws std::invalid_argument unless dt is positive.
  explicit pearson_estimator(const window_options& options) : options_(checked(options)), ladder_(options.window) {}

  void advance(const sample_ring& ring) noexcept { ladder_.advance(ring); }
  void rebuild(const sample_ring& ring) noexcept { ladder_.rebuild(ring); }
  [[nodiscard]] pearson_estimate solve(const sample_ring& ring) const noexcept;

private:
  window_options options_;
  lag_ladder ladder_;
};

}  // namespace tickfit
