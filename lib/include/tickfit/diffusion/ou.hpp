#pragma once
#include "tickfit/diffusion/lag_ladder.hpp"
#include "tickfit/diffusion/least_squares.hpp"
#include "tickfit/diffusion/realized_volatility.hpp"
#include "tickfit/diffusion/reversion.hpp"

namespace tickfit {

struct ou_estimate : reversion_estimate {
  parameter sigma;         ///< of the ordinary move, without jumps or quote noise: no measure of risk
  parameter z;             ///< the newest sample's distance from the mean, in units of sigma / √(2 kappa)
  parameter realized_vol;  ///< needs no fit, so it is there in every state
  parameter kappa_ols;
};

/// Fits dX = kappa (mean - X) dt + sigma dW by minimum Hellinger distance between the binned law of the
/// increment and the model's. Bad prints and bounce leave it nearly unmoved. See `windowed` for the
/// calls, and docs/methods.md for the method.
class ou_estimator {
public:
  /// Throws std::invalid_argument unless dt is positive.
  explicit ou_estimator(const window_options& options);

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;
  [[nodiscard]] ou_estimate solve(const sample_ring& ring) const noexcept;

  [[nodiscard]] const lag_ladder& ladder() const noexcept { return ladder_; }

private:
  window_options options_;
  lag_ladder ladder_;
  realized_volatility realized_;
  least_squares_rate least_squares_;
};

}  // namespace tickfit
