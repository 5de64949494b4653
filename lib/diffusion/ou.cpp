#include "tickfit/diffusion/ou.hpp"

#include "diffusion/lag_choice.hpp"
#include "diffusion/uneven_volatility.hpp"

#include <cmath>
#include <numbers>
#include <stdexcept>

namespace tickfit {
namespace {

/// The Dickey-Fuller 5% point for a regression with a constant.
constexpr double critical_score = -2.9;
/// A second test, with rows weighted by their variance, is there only to catch clear failures of the first.
constexpr double critical_weighted_score = -2.5;
/// The leading bias of kappa in an autoregression with a fitted mean, times the span.
constexpr double bias_times_span = 4;
/// Shorter windows of ticks take passing swings for reversion.
constexpr std::size_t advised_tick_window = 3600;

quantity reversion_rate(const lag_fit& fit, double dt) noexcept {
  const double se = fit.slope_se / (fit.persistence() * fit.lag);
  // Where a trend or a jump spreads the levels wider than any walk would, the bias shrinks with the variance.
  const double bias = std::min(bias_times_span / fit.pairs, se * se * fit.pairs / 2);
  return quantity::symmetric((fit.rate() - bias) / dt, se / dt);
}

/// Quote noise adds the same variance at every lag, so the difference between two lags cancels it.
quantity noise_scale(const lag_fit& fit, const std::optional<lag_fit>& shorter, double dt) noexcept {
  const double plain = fit.noise_variance / fit.variance_over(fit.lag);
  const double overlap = (2 * fit.lag * fit.lag + 1) / (3 * fit.lag);
  const double log_se = std::sqrt(overlap / (2 * fit.pairs) + fit.slope_se * fit.slope_se / 4);
  if (!shorter) return quantity::positive(std::sqrt(plain / dt), log_se);

  constexpr double least_share = 0.25;
  constexpr double error_growth = 4.0 / 3;
  const double cancelled =
      (fit.noise_variance - shorter->noise_variance) / (fit.variance_over(fit.lag) - fit.variance_over(shorter->lag));
  const double variance = std::clamp(cancelled, least_share * plain, plain);
  return quantity::positive(std::sqrt(variance / dt), log_se * error_growth * plain / variance);
}

/// Its upper end is absent if kappa's interval reaches 0.
quantity half_life_of(const quantity& kappa, double kappa_se) noexcept {
  constexpr double ln2 = std::numbers::ln2;
  const double slowest = kappa.value - z_95 * kappa_se;
  return {ln2 / kappa.value, ln2 * kappa_se / (kappa.value * kappa.value), ln2 / (kappa.value + z_95 * kappa_se),
          slowest > 0 ? std::optional{ln2 / slowest} : std::nullopt};
}

quantity long_run_mean(const lag_fit& fit) noexcept {
  const double offset = -fit.drift / fit.slope;
  return quantity::symmetric(fit.mean_level + offset, std::hypot(fit.drift_se, offset * fit.slope_se) / -fit.slope);
}

quantity z_score(double level, const quantity& kappa, const quantity& mean, const quantity& sigma) noexcept {
  const double deviation = sigma.value / std::sqrt(2 * kappa.value);
  const double deviation_log_se =
      std::hypot(sigma.se.value_or(0) / sigma.value, kappa.se.value_or(0) / (2 * kappa.value));
  const double z = (level - mean.value) / deviation;
  return quantity::symmetric(z, std::hypot(mean.se.value_or(0) / deviation, z * deviation_log_se));
}

}  // namespace

ou_estimator::ou_estimator(const window_options& options)
    : options_(options), ladder_(options.window), realized_(options), least_squares_(options) {
  if (!(options.dt > 0 && usable(options.dt))) throw std::invalid_argument("dt must be a positive number");
}

void ou_estimator::advance(const sample_ring& ring) noexcept {
  ladder_.advance(ring);
  realized_.advance(ring);
  least_squares_.advance(ring);
}

void ou_estimator::rebuild(const sample_ring& ring) noexcept {
  ladder_.rebuild(ring);
  realized_.rebuild(ring);
  least_squares_.rebuild(ring);
}

ou_estimate ou_estimator::solve(const sample_ring& ring) const noexcept {
  ou_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  result.realized_vol = realized_.solve(ring);
  if (result.status != status::ok) return result;
  result.kappa_ols = least_squares_.solve(ring);

  lag_choice choice(ladder_.tables(ring), options_.bars);
  result.status = choice.status();
  if (result.status != status::ok) return result;
  if (const auto caveat = choice.caveat()) result.flags.set(*caveat);
  result.flags.set(flag::short_window, !options_.bars && ring.size() < advised_tick_window);
  result.n = choice.table().samples(ring);

  const lag_fit& fit = choice.fit();
  const quantity kappa = reversion_rate(fit, options_.dt);
  const quantity sigma = noise_scale(fit, choice.shorter(), options_.dt);
  const double score = fit.slope / fit.slope_se;
  result.kappa = kappa;
  result.sigma = sigma;
  result.score = quantity{score};
  result.lag = quantity{fit.lag};
  result.misfit = quantity{fit.misfit};

  result.verdict = verdict::no_evidence;
  // A window of only a few relaxation times cannot tell reversion from a bending trend.
  if (score >= critical_score || fit.rate() * fit.pairs <= bias_times_span) return result;
  if (choice.smooth()) {
    result.flags.set(flag::smooth);
    return result;
  }
  if (uneven_volatility_explains(choice.table(), critical_weighted_score)) {
    result.flags.set(flag::uneven_volatility);
    return result;
  }
  const quantity mean = long_run_mean(fit);
  result.verdict = verdict::reverting;
  result.half_life = half_life_of(kappa, kappa.se.value_or(0));
  result.mean = mean;
  result.z = z_score(ring.newest(), kappa, mean, sigma);
  return result;
}

}  // namespace tickfit
