#include "diffusion/event_fit.hpp"

#include "tickfit/diffusion/lags.hpp"

#include <cmath>

namespace tickfit {
namespace {

double events_at(std::size_t rung) noexcept {
  return static_cast<double>(std::size_t{1} << rung);
}

/// The spans of a rung's terms, taken to have a gamma law.
struct span_law {
  span_law(const event_sums::moments& sums, std::size_t rung) noexcept
      : mean(sums.span[rung] / sums.count[rung]), scale(std::max(0.0, sums.span_span[rung] / sums.span[rung] - mean)) {}

  /// The mean of 1 - exp(-kappa D).
  [[nodiscard]] double decay(double kappa) const noexcept {
    const double product = kappa * scale;
    return -std::expm1(-kappa * mean * (product > 1e-9 ? std::log1p(product) / product : 1));
  }

  /// The rate that a regression on trapezoids finds, if the true one is kappa.
  [[nodiscard]] double trapezoid_rate(double kappa) const noexcept {
    return 2 * decay(kappa) / (mean * (1 + (1 - decay(kappa)) / (1 + kappa * scale)));
  }

  double mean;
  double scale;  ///< the variance over the mean
};

/// The regression of one rung.
struct rung_fit {
  rung_fit() = default;
  rung_fit(const event_sums::moments& sums, std::size_t rung) noexcept
      : span(sums.span[rung] / sums.count[rung]), rate(-sums.level_move[rung] / sums.level_integral[rung]) {
    const double spread = std::sqrt(events_at(rung) * sums.level_2_move_2[rung]);
    const double decay = std::clamp(rate * span, 1e-6, 3.0);
    rate_se = spread * std::sqrt(-decay / std::expm1(-decay)) / sums.level_integral[rung];
    score = sums.level_move[rung] / spread;
    unevenness =
        std::max(1.0, sums.level_2_move_2[rung] / sums.move_2[rung] * sums.span[rung] / sums.level_2_span[rung]);
  }

  double span = 0;
  double rate = 0;
  double rate_se = 0;
  double score = 0;
  double unevenness = 1;  ///< how much more the moves vary where the level is far out
};

/// The variance of a rate from moves over the span u / kappa, in units of 2 kappa / T.
double relative_variance(double u) noexcept {
  u = std::clamp(u, 1e-4, 3.0);
  return std::exp(2 * u) * (std::expm1(2 * u) - 2 * u) / (2 * u * u);
}

/// The variance of the difference between the rates at two spans, if there is no noise.
double variance_between(const rung_fit& shorter, const rung_fit& longer, double rate, double total_span) noexcept {
  constexpr double least_relaxations = 5;
  const double kappa = std::max(rate, least_relaxations / total_span);
  return 2 * kappa / total_span * longer.unevenness *
         (relative_variance(kappa * longer.span) - relative_variance(kappa * shorter.span));
}

bool agrees(const rung_fit& shorter, const rung_fit& longer, double total_span) noexcept {
  constexpr double errors = 2;
  return std::abs(shorter.rate - longer.rate) <=
         errors * std::sqrt(variance_between(shorter, longer, shorter.rate, total_span));
}

bool is_clearly_faster(const rung_fit& shorter, const rung_fit& longer, double total_span) noexcept {
  constexpr double errors = 3;
  const double by_noise = shorter.rate_se * shorter.rate_se - longer.rate_se * longer.rate_se / 2;
  return shorter.rate - longer.rate >
         errors * std::sqrt(std::max(by_noise, variance_between(shorter, longer, longer.rate, total_span)));
}

}  // namespace

std::optional<event_fit> event_fit::of(const event_sums::window_totals& totals) noexcept {
  constexpr double fewest_terms = 64;
  constexpr double least_spans_in_window = 50;
  constexpr double most_decay = 0.7;
  constexpr double least_strength = 0.1;
  const event_sums::moments& sums = totals.sums;
  const double total_span = sums.span[0];
  std::array<rung_fit, event_sums::rungs> fits;
  std::size_t usable = 0;
  for (; usable < fits.size() && sums.count[usable] >= fewest_terms; ++usable) {
    if (!(sums.level_integral[usable] > least_strength * sums.level_2_span[usable] && sums.level_2_move_2[usable] > 0))
      break;
    fits[usable] = rung_fit(sums, usable);
    const double span = fits[usable].span;
    if (usable > 0 && (span > total_span / least_spans_in_window || fits[usable - 1].rate * span > most_decay)) break;
  }
  if (usable == 0) return std::nullopt;

  event_fit made;
  const auto is_settled = [&](std::size_t rung) {
    return std::all_of(&fits[rung] + 1, fits.data() + usable,
                       [&](const rung_fit& longer) { return agrees(fits[rung], longer, total_span); });
  };
  while (!is_settled(made.rung)) ++made.rung;
  const rung_fit& fit = fits[made.rung > 0 ? std::min(made.rung + 1, usable - 1) : 0];

  // A trapezoid overstates the integral between events that are far apart.
  const span_law gaps(sums, 0);
  double stretch = 1;
  for (int round = 0; round < 3 && fit.rate > 0; ++round)
    stretch = std::min(2.0, stretch * fit.rate / gaps.trapezoid_rate(stretch * fit.rate));
  // Where a trend spreads the levels wider than any walk would, the bias shrinks with the variance.
  const double usual_bias = (2 + 2 * totals.stretches) / total_span;
  const double bias = usual_bias * std::min(1.0, std::pow(fit.rate_se * total_span, 2) / 8);
  made.kappa = stretch * fit.rate - bias;
  constexpr double error_of_bias = 0.3;
  made.kappa_se = std::hypot(stretch * fit.rate_se, error_of_bias * usual_bias);
  // Near a random walk each stretch's mean costs 3 / T, not 2 / T.
  made.kappa_doubt = totals.stretches / total_span;
  // If the rates were still falling at the longest span, noise has not gone.
  if (made.rung > 0 && made.rung + 2 >= usable) made.kappa_doubt += std::max(0.0, fits[usable - 2].rate - fit.rate);
  made.kappa_doubt += std::max(0.0, fit.rate - fits[usable - 1].rate) / 2;
  for (std::size_t rung = 1; rung + 1 < usable; ++rung)
    made.several_scales |= is_clearly_faster(fits[rung], fits[usable - 1], total_span);
  made.span = fit.span;
  // Each stretch's own mean pulls the score of a random walk further down.
  constexpr double pull_of_a_mean = 1.225;
  const double means = totals.stretch_span / std::sqrt(totals.stretch_span_2);
  made.score = fits[made.rung].score + pull_of_a_mean * (means - 1);
  constexpr double most_growth = 2.5;  // over 4 times the span, a diffusion gives 1 and a differentiable curve 4
  for (std::size_t rung = 0; rung + 2 < fits.size() && sums.count[rung + 2] > 0; ++rung)
    made.smooth |= sums.move_2[rung + 2] / sums.span[rung + 2] > most_growth * sums.move_2[rung] / sums.span[rung];
  return made;
}

event_variogram::event_variogram(const event_sums::window_totals& totals, const quantity& kappa) noexcept
    : totals_(&totals), kappa_(std::max(kappa.value, 0.0)), least_kappa_(std::max(kappa.low.value_or(0), 0.0)),
      most_kappa_(std::max(kappa.high.value_or(0), 0.0)) {
  constexpr double longest_span = 24;
  constexpr double fewest_spans = 4;
  const event_sums::moments& sums = totals.sums;
  constexpr double noisy_excess = 1.5;
  constexpr std::size_t middle = 2;
  has_noise_ =
      sums.count[middle + 1] > 0 && mean_square(0) > noisy_excess * variance_at(middle, kappa_) * growth(0, kappa_);
  const double most_decay = has_noise_ ? 0.9 : 0.5;
  for (; rung_ + 2 < event_sums::rungs && sums.count[rung_ + 2] >= fewest_spans * events_at(rung_ + 2); ++rung_) {
    const double span = sums.span[rung_ + 1] / sums.count[rung_ + 1];
    const bool is_sparse = events_at(rung_) < 4 && span <= 4 * longest_span;  // noise lasts for events, not steps
    if ((span > longest_span && !is_sparse) || kappa_ * span > most_decay) break;
  }
}

double event_variogram::mean_square(std::size_t rung) const noexcept {
  return totals_->sums.move_2[rung] / totals_->sums.count[rung];
}

double event_variogram::growth(std::size_t rung, double kappa) const noexcept {
  const span_law spans(totals_->sums, rung);
  return kappa > 0 ? spans.decay(kappa) / kappa : spans.mean;
}

double event_variogram::variance_at(std::size_t rung, double kappa) const noexcept {
  const double variance = (mean_square(rung + 1) - mean_square(rung)) / (growth(rung + 1, kappa) - growth(rung, kappa));
  return variance > 0 ? variance : 0;
}

double event_variogram::error_at(std::size_t rung) const noexcept {
  const event_sums::moments& sums = totals_->sums;
  const std::size_t longer = rung + 1;
  constexpr double share_of_longer = 0.55;  // of the variance of the longer mean square, in that of the difference
  constexpr double normal_kurtosis = 3;     // a floor, because a few overlapping moves all look alike
  const double kurtosis = std::max(normal_kurtosis, sums.move_4[longer] / sums.move_2[longer] / mean_square(longer));
  const double terms = sums.count[longer] / overlap_at(events_at(longer));
  return mean_square(longer) * std::sqrt(share_of_longer * (2 * kurtosis / 3) / terms) /
         (growth(longer, kappa_) - growth(rung, kappa_));
}

double event_variogram::most_diffusion_at(std::size_t rung) const noexcept {
  return std::sqrt(variance_at(rung, kappa_) + z_95 * error_at(rung));
}

double event_variogram::leap_variance() const noexcept {
  return totals_->leaps_2 / totals_->sums.span[0];
}

parameter event_variogram::volatility() const noexcept {
  const event_sums::moments& sums = totals_->sums;
  const std::size_t longer = rung_ + 1;
  if (sums.count[longer] < 2 * events_at(longer)) return std::nullopt;
  const double leaps = leap_variance();
  if (mean_square(longer) == 0) return quantity::symmetric(std::sqrt(leaps), 0);
  const double variance = variance_at(rung_, kappa_);

  const double sampling = error_at(rung_);
  // What noise adds at the rung below has not quite gone at this one, nor what has gone by the rung above.
  const double below = rung_ > 0 ? variance_at(rung_ - 1, kappa_) : variance;
  const bool has_above = longer + 1 < event_sums::rungs && sums.count[longer + 1] > 0 && (has_noise_ || !is_plain());
  const double above = has_above ? variance_at(longer, kappa_) : variance;
  const double noise_left = std::clamp(std::max(below - variance, variance - above), 0.0, variance);

  const double size = std::max(variance, sampling);
  const auto bound = [&](double side, double kappa, double more) {
    const double by_kappa = variance_at(rung_, kappa) - variance;
    return std::exp(side * std::hypot(z_95 * sampling, by_kappa, more) / size);
  };
  double low = std::sqrt(variance * bound(-1, least_kappa_, noise_left));
  // If noise has inflated kappa, it has also kept the span too short to be rid of the noise.
  for (std::size_t rung = longer; has_noise_ && rung + 1 < event_sums::rungs && sums.count[rung + 1] > 0; ++rung) {
    if (least_kappa_ * sums.span[rung] > sums.count[rung]) break;
    low = std::min(low, std::sqrt(std::max(variance_at(rung, least_kappa_), variance / 4)));
  }
  const double high = std::sqrt(size * bound(1, most_kappa_, 0) + leaps);
  // Where noise swamps the moves, the difference may be none at all, though the price did move.
  return quantity{std::sqrt(std::max(variance, sampling / 2) + leaps), (high - low) / (2 * z_95), low, high};
}

double event_variogram::noise_variance(double least_volatility) const noexcept {
  return std::max(0.0, (mean_square(rung_) - least_volatility * least_volatility * growth(rung_, kappa_)) / 2);
}

bool event_variogram::is_plain() const noexcept {
  constexpr double errors = 2.5;
  constexpr double variance_of_kurtosis = 24;
  const event_sums::moments& sums = totals_->sums;
  const double excess = sums.move_4[0] / sums.move_2[0] / mean_square(0) - 3;
  return totals_->leaps_2 == 0 && sums.span[0] < 1.1 * sums.count[0] &&
         excess < errors * std::sqrt(variance_of_kurtosis / sums.count[0]);
}

bool event_variogram::is_mostly_leaps() const noexcept {
  return leap_variance() > variance_at(rung_, kappa_);
}

}  // namespace tickfit
