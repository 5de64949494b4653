#include "tickfit/diffusion/ou.hpp"

#include "diffusion/reversion_report.hpp"
#include "window/block_array.hpp"

#include <cmath>

namespace tickfit {
namespace {

quantity noise_scale(const lag_choice& choice, double dt) noexcept {
  const lag_fit& fit = choice.fit();
  const quote_noise_correction correction = quote_noise_correction::of(choice);
  const double variance = correction.variance_factor * fit.noise_variance / fit.variance_over(fit.lag);
  const double log_se = std::sqrt(overlap_at(fit.lag) / (2 * fit.pairs) + fit.slope_se * fit.slope_se / 4);
  return quantity::positive(std::sqrt(variance / dt), correction.error_factor * log_se);
}

quantity z_score(double level, const quantity& kappa, const quantity& mean, const quantity& sigma) noexcept {
  const double deviation = stationary_deviation(kappa.value, sigma.value);
  const double deviation_log_se =
      std::hypot(sigma.se.value_or(0) / sigma.value, kappa.se.value_or(0) / (2 * kappa.value));
  const double z = (level - mean.value) / deviation;
  return quantity::symmetric(z, std::hypot(mean.se.value_or(0) / deviation, z * deviation_log_se));
}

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
    : options_(checked(options)), ladder_(options, pool), realized_(options), steps_(options.window, 1) {}

void ou_estimator::advance(const sample_ring& ring) noexcept {
  ladder_.advance(ring);
  realized_.advance(ring);
  steps_.advance(ring, step_terms(ring));
}

void ou_estimator::rebuild(const sample_ring& ring) noexcept {
  ladder_.rebuild(ring);
  realized_.rebuild(ring);
  steps_.clear();
  steps_.advance(ring, step_terms(ring));
}

ou_estimate ou_estimator::solve(const sample_ring& ring) const noexcept {
  ou_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  result.realized_vol = realized_.solve(ring);
  if (result.status != status::ok) return result;
  result.kappa_ols = least_squares_rate(steps_.total(ring, step_terms(ring)), options_.dt);

  lag_choice choice(ladder_->tables(ring), options_);
  result.status = choice.status();
  if (result.status != status::ok) return result;
  report_reversion(ring, options_, choice, choice.fit(), false, result);
  const quantity sigma = noise_scale(choice, options_.dt);
  result.sigma = sigma;
  if (result.kappa && result.mean) result.z = z_score(ring.newest(), *result.kappa, *result.mean, sigma);
  drop_non_finite(result.z);  // the deviation of tiny samples underflows
  return result;
}

}  // namespace tickfit
