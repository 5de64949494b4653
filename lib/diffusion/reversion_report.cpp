#include "diffusion/reversion_report.hpp"

#include "diffusion/hellinger_rows.hpp"

#include <cmath>
#include <numbers>

namespace tickfit {
namespace {

using row_array = hellinger_rows::row_array;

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

/// The Dickey-Fuller law, as a parabola in normal scores through its points of 1%, 5% and 50%.
double chance_of_score(double score) noexcept {
  constexpr double normal_5_percent = -1.6448536269514722;
  constexpr double slope = 1.276;
  constexpr double curvature = -0.032;
  const double beyond = std::clamp(score - critical_score, -12.0, 5.0);
  return std::erfc(-(normal_5_percent + beyond * (slope + curvature * beyond)) / std::numbers::sqrt2) / 2;
}

quantity long_run_mean(const lag_fit& fit) noexcept {
  const double offset = -fit.drift / fit.slope;
  return quantity::symmetric(fit.mean_level + offset, std::hypot(fit.drift_se, offset * fit.slope_se) / -fit.slope);
}

/// Whether the size of the moves differs so much by level that the test must weigh the rows by it, and then finds no
/// reversion. A price that has lost most of its value looks reverting to the plain test, because its moves have shrunk.
bool uneven_volatility_explains(const lag_table& table) noexcept {
  constexpr double pooled_pairs = 4;  // steadies the variance of a sparse row
  constexpr double min_unevenness = 1.15;
  const auto lag = static_cast<double>(table.lag());

  row_array pairs = row_array::Zero();
  row_array sums = row_array::Zero();
  row_array squares = row_array::Zero();
  for (std::size_t column = 0; column < lag_table::columns; ++column) {
    const double offset = static_cast<double>(column) - lag_table::middle_column;
    const row_array cells =
        Eigen::Array<std::int32_t, lag_table::rows, 1>::Map(&table.cells()[column * lag_table::rows]).cast<double>() /
        lag_table::pair_weight;
    pairs += cells;
    sums += cells * offset;
    squares += cells * (offset * offset);
  }
  const row_array means = sums / pairs.max(1);
  const row_array scatter = squares - means * sums;
  const double pooled_variance = scatter.sum() / pairs.sum();
  const row_array variances = (scatter + pooled_pairs * lag * pooled_variance) / (pairs + pooled_pairs * lag);
  const row_array weights = pairs / variances;
  // The ratio of the variances' arithmetic to their harmonic mean, which is 1 if all are alike.
  if (weights.sum() * (pairs * variances).sum() < min_unevenness * pairs.sum() * pairs.sum()) return false;

  row_array levels;
  for (Eigen::Index row = 0; row < levels.size(); ++row)
    levels[row] = table.row_mean(static_cast<std::size_t>(row), std::max(pairs[row], 1.0));
  levels -= (weights * levels).sum() / weights.sum();
  return (weights * levels * means).sum() / std::sqrt(lag * (weights * levels.square()).sum()) >=
         critical_weighted_score;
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
  result.lag = quantity{fit.lag};
  result.misfit = quantity{fit.misfit};

  // A window of only a few relaxation times cannot tell reversion from a bending trend.
  const bool passes = score < critical_score && fit.rate() * fit.pairs > bias_times_span;
  const bool smooth = passes && choice.smooth();
  const bool uneven = passes && !smooth && !weighs_rows && uneven_volatility_explains(choice.table());
  result.flags.set(flag::smooth, smooth);
  result.flags.set(flag::uneven_volatility, uneven);
  report_verdict(score, !passes || smooth || uneven, long_run_mean(fit), result);
}

void report_verdict(double score, bool vetoed, const parameter& mean, reversion_estimate& result) noexcept {
  constexpr double size = 0.05;
  const quantity kappa = result.kappa.value_or(quantity{});
  const bool reverting = score < critical_score && !vetoed && kappa.value > 0;
  result.score = quantity{score};
  result.p_value = quantity{reverting ? chance_of_score(score) : std::max(size, chance_of_score(score))};
  result.verdict = reverting ? verdict::reverting : verdict::no_evidence;
  result.half_life.reset();
  result.mean.reset();
  if (!reverting) return;
  constexpr double most_widening = 20;
  const double widening = std::min(most_widening, 1 / (1 - std::pow(critical_score / score, 3)));
  const double slowest = kappa.value - widening * (kappa.value - kappa.low.value_or(0));
  quantity half_life = half_life_of(kappa);
  half_life.low = std::numbers::ln2 / kappa.high.value_or(kappa.value);
  half_life.high = slowest > 0 ? std::optional{std::numbers::ln2 / slowest} : std::nullopt;
  result.half_life = half_life;
  if (mean) result.mean = quantity::symmetric(mean->value, widening * mean->se.value_or(0));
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
