#include "tickfit/diffusion/ou.hpp"

#include "diffusion/bar_reversion.hpp"
#include "diffusion/hedged_reversion.hpp"
#include "diffusion/tick_reversion.hpp"
#include "tickfit/core/state_archive.hpp"
#include "window/block_array.hpp"

#include <cmath>

namespace tickfit {

parameter z_score(double level, double noise_variance, const ou_estimate& fitted) noexcept {
  if (!fitted.kappa || !fitted.mean || !fitted.sigma) return std::nullopt;
  const quantity& kappa = *fitted.kappa;
  const quantity& sigma = *fitted.sigma;
  const quantity all_moves = fitted.realized_vol.value_or(sigma);
  const double sigma_se =
      sigma.se.value_or(std::hypot(all_moves.se.value_or(0), (all_moves.value - sigma.value) / z_95));
  const double deviation = stationary_deviation(kappa.value, sigma.value);
  const double deviation_log_se = std::hypot(sigma_se / sigma.value, kappa.se.value_or(0) / (2 * kappa.value));
  const double z = (level - fitted.mean->value) / deviation;
  const double level_se = std::hypot(fitted.mean->se.value_or(0), std::sqrt(noise_variance));
  parameter score = quantity::symmetric(z, std::hypot(level_se / deviation, z * deviation_log_se));
  drop_non_finite(score);  // the deviation of tiny samples underflows
  return score;
}

namespace {

auto step_terms(const sample_ring& ring) noexcept {
  return [&ring](std::uint64_t first, std::size_t count) {
    return step_moments::of(block_at(ring.values(first - 1)), block_at(ring.values(first)),
                            block_at(unbroken(ring, first, count, 1).data()));
  };
}

/// Empty if the level does not vary, or the autocorrelation is not positive.
parameter least_squares_rate(const step_moments& total, double dt) noexcept {
  if (total.count <= 2 || total.level_level <= 0 || total.slope() <= -1) return std::nullopt;
  const double slope_se = std::sqrt(total.residual_variance() / total.level_level);
  return quantity::symmetric(-std::log1p(total.slope()) / dt, slope_se / ((1 + total.slope()) * dt));
}

}  // namespace

ou_estimator::ou_estimator(const window_options& options, accumulator_pool* pool)
    : options_(checked(options, shortest_window(options))), ladder_(options, pool), steps_(options.window, 1),
      levels_(options.window), bars_(options.bars ? std::make_unique<bar_reversion>(options) : nullptr),
      ticks_(options.bars ? nullptr : std::make_unique<tick_reversion>(options)) {}

ou_estimator::ou_estimator(ou_estimator&&) noexcept = default;
ou_estimator& ou_estimator::operator=(ou_estimator&&) noexcept = default;
ou_estimator::~ou_estimator() = default;

void ou_estimator::advance(const sample_ring& ring) noexcept {
  ladder_.advance(ring);
  levels_.advance(ring);
  bars_ ? bars_->advance(ring) : ticks_->advance(ring);
  steps_.advance(ring, step_terms(ring));
}

void ou_estimator::rebuild(const sample_ring& ring) noexcept {
  ladder_.rebuild(ring);
  levels_.rebuild(ring);
  bars_ ? bars_->rebuild(ring) : ticks_->rebuild(ring);
  steps_.clear();
  steps_.advance(ring, step_terms(ring));
}

ou_estimate ou_estimator::solve(const sample_ring& ring, const two_way_estimate* hedge_test,
                                ou_extras extras) const noexcept {
  tick_reversion::answer found;
  ou_estimate& result = found.estimate;
  if (bars_) {
    result = bars_->solve(ring, *ladder_);
    found.is_clean = result.sigma && result.sigma->se;
  } else {
    found = ticks_->solve(ring, *ladder_);
  }
  if (hedge_test != nullptr) allow_for_hedge(*hedge_test, options_, result);
  if (extras.window_z && ring.size() > 0) result.window_z = quantity{levels_.newest_z(ring)};
  result.z = z_score(ring.newest(), found.noise_variance, result);
  if (extras.kappa_ols && result.status != status::warming)
    result.kappa_ols = least_squares_rate(steps_.total(ring, step_terms(ring)), options_.dt);
  // Least squares' interval is one for kappa only on clean prices.
  if (result.kappa_ols && !found.is_clean) result.kappa_ols = quantity{result.kappa_ols->value};
  return result;
}

bool ou_estimator::rules_out_reversion(const sample_ring& ring, double p_value) const noexcept {
  return bars_ && bars_->rules_out_reversion(ring, p_value);
}

void ou_estimator::exchange_state(state_archive& archive) {
  archive(ladder_, steps_, levels_, bars_, ticks_);
}

}  // namespace tickfit
