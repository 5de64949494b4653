#pragma once
#include "tickfit/diffusion/lag_ladder.hpp"
#include "tickfit/diffusion/reversion.hpp"
#include "tickfit/window/accumulator_pool.hpp"
#include "tickfit/window/step_moments.hpp"
#include "tickfit/window/window_levels.hpp"

#include <memory>

namespace tickfit {

struct ou_estimate : reversion_estimate {
  parameter sigma;         ///< of the ordinary move, without jumps or quote noise: no measure of risk
  parameter z;             ///< the newest sample's distance from the mean, in units of sigma / √(2 kappa)
  parameter realized_vol;  ///< allows for the reversion and for quote noise; it is there in every state
  parameter kappa_ols;     ///< the textbook rate, by least squares; bounce and bad prints inflate it many times over
  parameter window_z;      ///< the newest sample's distance from the window's mean, in its deviations; in every state
};

/// Which to work out of the parameters that nothing else in an estimate needs.
struct ou_extras {
  bool window_z = true;
  bool kappa_ols = true;
};

class bar_reversion;
class state_archive;
class tick_reversion;
struct two_way_estimate;

/// Fits dX = kappa (mean - X) dt + sigma dW by minimum Hellinger distance between the binned law of the
/// increment and the model's. Bad prints and bounce leave it nearly unmoved. See `windowed` for the
/// calls, and docs/methods.md for the method.
class ou_estimator {
public:
  /// Throws std::invalid_argument unless dt is positive. Estimators with the same `pool` share one ladder.
  explicit ou_estimator(const window_options& options, accumulator_pool* pool = nullptr);
  ou_estimator(ou_estimator&&) noexcept;
  ou_estimator& operator=(ou_estimator&&) noexcept;
  ~ou_estimator();

  [[nodiscard]] static std::size_t shortest_window(const window_options& options) noexcept {
    return options.bars ? min_bars : min_samples;
  }

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;
  /// If the ring is a spread whose weights were fitted to it, `hedge_test` must be the test that found them.
  [[nodiscard]] ou_estimate solve(const sample_ring& ring, const two_way_estimate* hedge_test = nullptr,
                                  ou_extras extras = {}) const noexcept;
  /// A test that is cheaper than `solve`, for a ring with no `hedge_test`. True only if that would not find reversion
  /// with a p-value below this one.
  [[nodiscard]] bool rules_out_reversion(const sample_ring& ring, double p_value) const noexcept;
  /// As in `solve`, but it needs no `advance` within a block. The ring must not be empty.
  [[nodiscard]] double window_z(const sample_ring& ring) const noexcept { return levels_.newest_z(ring); }

  [[nodiscard]] std::span<const lag_table> tables(const sample_ring& ring) const noexcept {
    return ladder_->tables(ring);
  }

  void exchange_state(state_archive& archive);

private:
  window_options options_;
  poolable<lag_ladder> ladder_;
  sliding_sum<step_moments> steps_;  // for `kappa_ols`
  window_levels levels_;
  std::unique_ptr<bar_reversion> bars_;  // one of these two
  std::unique_ptr<tick_reversion> ticks_;
};

/// The `z` of a level, from an estimate's `kappa`, `mean`, `sigma` and `realized_vol`. Its interval allows for the
/// noise in a print, and for the moves that a sigma with no interval leaves out.
[[nodiscard]] parameter z_score(double level, double noise_variance, const ou_estimate& fitted) noexcept;

/// The standard deviation of the stationary law.
[[nodiscard]] inline double stationary_deviation(double kappa, double sigma) noexcept {
  return sigma / std::sqrt(2 * kappa);
}

}  // namespace tickfit
