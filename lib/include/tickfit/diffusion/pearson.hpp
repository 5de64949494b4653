#pragma once
#include "tickfit/diffusion/lag_ladder.hpp"
#include "tickfit/diffusion/reversion.hpp"
#include "tickfit/window/accumulator_pool.hpp"

namespace tickfit {

class state_archive;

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
  /// Throws std::invalid_argument unless dt is positive. Estimators with the same `pool` share one ladder.
  explicit pearson_estimator(const window_options& options, accumulator_pool* pool = nullptr)
      : options_(checked(options)), ladder_(options, pool) {}

  void advance(const sample_ring& ring) noexcept { ladder_.advance(ring); }
  void rebuild(const sample_ring& ring) noexcept { ladder_.rebuild(ring); }
  [[nodiscard]] pearson_estimate solve(const sample_ring& ring) const noexcept;

  void exchange_state(state_archive& archive);

private:
  window_options options_;
  poolable<lag_ladder> ladder_;
};

}  // namespace tickfit
