#include "diffusion/reversion_report.hpp"

#include "diffusion/uneven_volatility.hpp"

#include <cmath>
#include <numbers>

namespace tickfit {
namespace {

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

quantity long_run_mean(const lag_fit& fit) noexcept {
  const double offset = -fit.drift / fit.slope;
  return quantity::symmetric(fit.mean_level + offset, std::hypot(fit.drift_se, offset * fit.slope_se) / -fit.slope);
}

}  // namespace

quantity half_life_of(const quantity& kappa) noexcept {
  constexpr double ln2 = std::numbers::ln2;
  const double se = kappa.se.value_or(0);
  const double slowest = kappa.value - z_95 * se;
  return {ln2 / kappa.value, ln2 * se / (kappa.value * kappa.value), ln2 / (kappa.value + z_95 * se),
          slowest > 0 ? std::optional{ln2 / slowest} : std::nullopt};
}

void report_reversion(const sample_ring& ring, const window_options& options, lag_choice& choice, const lag_fit& fit,
                      bool weighs_rows, reversion_estimate& result) noexcept {
  if (const auto caveat = choice.caveat()) result.flags.set(*caveat);
  result.flags.set(flag::short_window, !options.bars && ring.size() < advised_tick_window);
  result.n = choice.table().samples(ring);
  const quantity kappa = reversion_rate(fit, options.dt);
  const double score = fit.slope / fit.slope_se;
  result.kappa = kappa;
  result.score = quantity{score};
  result.lag = quantity{fit.lag};
  result.misfit = quantity{fit.misfit};

  result.verdict = verdict::no_evidence;
  // A window of only a few relaxation times cannot tell reversion from a bending trend.
  if (score >= critical_score || fit.rate() * fit.pairs <= bias_times_span) return;
  if (choice.smooth()) {
    result.flags.set(flag::smooth);
  } else if (!weighs_rows && uneven_volatility_explains(choice.table(), critical_weighted_score)) {
    result.flags.set(flag::uneven_volatility);
  } else {
    result.verdict = verdict::reverting;
    result.half_life = half_life_of(kappa);
    result.mean = long_run_mean(fit);
  }
}

quote_noise_correction quote_noise_correction::of(const lag_choice& choice) noexcept {
  constexpr double least_share = 0.25;
  constexpr double error_growth = 4.0 / 3;
  const lag_fit& fit = choice.fit();
  const std::optional<lag_fit> shorter = choice.shorter();
  if (!shorter) return {};
  const double plain = fit.noise_variance / fit.variance_over(fit.lag);
  const double cancelled =
      (fit.noise_variance - shorter->noise_variance) / (fit.variance_over(fit.lag) - fit.variance_over(shorter->lag));
  const double share = std::clamp(cancelled / plain, least_share, 1.0);
  return {share, error_growth / share};
}

}  // namespace tickfit
