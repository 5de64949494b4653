#pragma once
#include "tickfit/diffusion/lag_ladder.hpp"
#include "tickfit/diffusion/reversion.hpp"
#include "tickfit/window/accumulator_pool.hpp"

namespace tickfit {

class state_archive;

struct cir_estimate : reversion_estimate {
  parameter sigma;
  parameter feller;  ///< 2 kappa mean / sigma², above 1 if zero is never reached; only with `reverting`
};

/// Fits dX = kappa (mean - X) dt + sigma √X dW as `ou_estimator` fits its model, with a variance that
/// grows with the level. The status is `outside_domain` if the series goes below zero by ordinary moves.
class cir_estimator {
public:
  /// Throws std::invalid_argument unless dt is positive. Estimators with the same `pool` share one ladder.
  explicit cir_estimator(const window_options& options, accumulator_pool* pool = nullptr);

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;
  [[nodiscard]] cir_estimate solve(const sample_ring& ring) const noexcept;

  void exchange_state(state_archive& archive);

private:
  void count_negatives(const sample_ring& ring) noexcept;

  window_options options_;
  poolable<lag_ladder> ladder_;
  // Negative samples whose steps in and out are both within `gate_`, so that they are no bad prints.
  window_cursor cursor_{2};
  double gate_ = 0;
  int negatives_ = 0;
};

}  // namespace tickfit
