#pragma once
#include "tickfit/diffusion/event_sums.hpp"
#include "tickfit/diffusion/lag_ladder.hpp"
#include "tickfit/diffusion/realized_volatility.hpp"
#include "tickfit/diffusion/reversion.hpp"
#include "tickfit/window/accumulator_pool.hpp"
#include "tickfit/window/step_moments.hpp"

namespace tickfit {

struct ou_estimate : reversion_estimate {
  parameter sigma;         ///< of the ordinary move, without jumps or quote noise: no measure of risk
  parameter z;             ///< the newest sample's distance from the mean, in units of sigma / √(2 kappa)
  parameter realized_vol;  ///< needs no fit, so it is there in every state
  parameter kappa_ols;     ///< the textbook rate, by least squares; bounce and bad prints inflate it many times over
};

/// Fits dX = kappa (mean - X) dt + sigma dW by minimum Hellinger distance between the binned law of the
/// increment and the model's. Bad prints and bounce leave it nearly unmoved. See `windowed` for the
/// calls, and docs/methods.md for the method.
class ou_estimator {
public:
  /// Throws std::invalid_argument unless dt is positive. Estimators with the same `pool` share one ladder.
  explicit ou_estimator(const window_options& options, accumulator_pool* pool = nullptr);

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;
  [[nodiscard]] ou_estimate solve(const sample_ring& ring) const noexcept;

  [[nodiscard]] std::span<const lag_table> tables(const sample_ring& ring) const noexcept {
    return ladder_->tables(ring);
  }

private:
  window_options options_;
  poolable<lag_ladder> ladder_;
  realized_volatility realized_;
  std::unique_ptr<event_sums> events_;  // null on bars
  sliding_sum<step_moments> steps_;  // for `kappa_ols`
};

/// The standard deviation of the stationary law.
[[nodiscard]] inline double stationary_deviation(double kappa, double sigma) noexcept {
  return sigma / std::sqrt(2 * kappa);
}

}  // namespace tickfit
