#include "long_memory/decay_fit.hpp"

#include "long_memory/decay_models.hpp"
#include "numeric/levinson.hpp"

namespace tickfit {
namespace {

constexpr double hopeless_error = 1e6;
constexpr int fine_bits = 16;
constexpr int coarse_bits = 11;  // for the nested searches, whose standard errors are wide

/// The covariances, at lags 0 and 1, of the errors that a model's predictor makes on the measured series.
struct prediction_errors {
  double variance = hopeless_error;
  double lagged = 0;
};

prediction_errors predict(const measured_decay& measured, const lag_array& model, std::size_t order) noexcept {
  std::array<double, 2 * max_memory_lag + 1> filter = {};
  if (!levinson(model, std::span{filter}.first(order + 1))) return {};
  // The filter's products with itself, from lag 1 on. The length is fixed so that they stay in registers.
  std::array<double, max_memory_lag> overlaps = {};
  double squares = 0;
  for (std::size_t i = 0; i <= order; ++i) {
    squares += filter[i] * filter[i];
    for (std::size_t k = 0; k < overlaps.size(); ++k) overlaps[k] += filter[i] * filter[i + k + 1];
  }
  const lag_array& theta = measured.correlations;
  prediction_errors errors{squares, squares * theta[1]};
  for (std::size_t lag = 1; lag <= order; ++lag) {
    errors.variance += 2 * overlaps[lag - 1] * theta[lag];
    if (lag < measured.lags) errors.lagged += overlaps[lag - 1] * (theta[lag - 1] + theta[lag + 1]);
  }
  return errors;
}

void dilute(std::span<double> correlations, double signal, double n) noexcept {
  for (double& correlation : correlations.subspan(1)) correlation = signal * correlation - (1 - signal) / (n - 1);
}

/// `fit` at the given value, with the extra term that then does best.
decay_fit profile(const measured_decay& measured, decay_fit fit, double value) noexcept {
  lag_array model = {};
  centred_correlations(fit.model, value, measured.n, std::span{model}.first(measured.lags + 1));
  fit.value = value;
  if (fit.term == extra_term::none) {
    fit.error = predict(measured, model, measured.lags).variance;
  } else if (fit.term == extra_term::ar) {
    const prediction_errors errors = predict(measured, model, measured.lags - 1);
    fit.extra = errors.lagged / errors.variance;
    fit.error = errors.variance - fit.extra * errors.lagged;
  } else {
    fit.error = 2 * hopeless_error;
    const auto error_at = [&](double signal) {
      lag_array diluted = model;
      dilute(diluted, signal, measured.n);
      const double error = predict(measured, diluted, measured.lags).variance;
      fit.extra = error < fit.error ? signal : fit.extra;
      fit.error = std::min(fit.error, error);
      return error;
    };
    static_cast<void>(argmin(error_at, {0, 1}, coarse_bits));
  }
  return fit;
}

search_range range_of(const decay_fit& fit) noexcept {
  if (fit.term == extra_term::noise) return {0.01, 0.99};
  // Further out, an AR root near 1 would trade places with a whole difference.
  if (fit.term == extra_term::ar && fit.model == decay_model::arfima) return {-0.3, 0.8};
  return range_of(fit.model);
}

/// Where the likelihood ratio reaches its 95% limit, on the side of `first_step`, or the end of the range.
double likelihood_limit(const measured_decay& measured, const decay_fit& fit, double first_step) noexcept {
  constexpr int iterations = 3;  // the ratio's root is nearly linear in the value
  constexpr double least_ratio = 0.25;
  // Under noise the lags in use leave some memory unpredicted, so the ratio overstates precision. Set by simulation.
  constexpr double limit_root = 1.25 * z_95;
  const search_range range = range_of(fit);
  double limit = std::clamp(fit.value + first_step, range.low, range.high);
  for (int i = 0; i < iterations; ++i) {
    const double ratio = measured.effective_n * std::log(profile(measured, fit, limit).error / fit.error);
    const double stretch = limit_root / std::sqrt(std::max(ratio, least_ratio));
    limit = std::clamp(fit.value + (limit - fit.value) * stretch, range.low, range.high);
  }
  return limit;
}

}  // namespace

decay_fit fit_decay(const measured_decay& measured, decay_model model, extra_term term) noexcept {
  const decay_fit kind{model, term};
  const search_range range = range_of(kind);
  const auto error_at = [&](double value) { return profile(measured, kind, value).error; };
  const double best = term == extra_term::ar
                          ? scanned_argmin(error_at, range, fine_bits)
                          : argmin(error_at, range, term == extra_term::noise ? coarse_bits : fine_bits);
  decay_fit fit = profile(measured, kind, best);
  constexpr double margin = 2e-3;
  fit.at_bound =
      term == extra_term::noise ? std::min(best - range.low, range.high - best) < margin : range.at_edge(best);
  return fit;
}

quantity with_interval(const measured_decay& measured, const decay_fit& fit) noexcept {
  if (fit.term == extra_term::noise) {  // its likelihood is far from a parabola
    constexpr double typical_width = 0.15;
    const double low = likelihood_limit(measured, fit, -typical_width);
    const double high = likelihood_limit(measured, fit, typical_width);
    return {fit.value, (high - low) / (2 * z_95), low, high};
  }
  if (fit.at_bound) return {fit.value};
  const search_range range = range_of(fit);
  const double step = std::min({1e-3, fit.value - range.low, range.high - fit.value});
  const double rise =
      profile(measured, fit, fit.value - step).error + profile(measured, fit, fit.value + step).error - 2 * fit.error;
  if (!(rise > 0)) return {fit.value};
  return quantity::symmetric(fit.value, step * std::sqrt(2 * fit.error / (measured.effective_n * rise)));
}

quantity widened(quantity number, const quantity& rival) noexcept {
  if (number.low) number.low = std::min(*number.low, rival.low.value_or(rival.value));
  if (number.high) number.high = std::max(*number.high, rival.high.value_or(rival.value));
  return number;
}

lag_array fitted_correlations(const measured_decay& measured, const decay_fit& fit) noexcept {
  constexpr std::size_t ar_reach = 512;
  std::array<double, max_memory_lag + ar_reach + 1> base;
  centred_correlations(fit.model, fit.value, measured.n, base);
  if (fit.term == extra_term::noise) dilute(base, fit.extra, measured.n);
  lag_array fitted = {};
  for (std::size_t lag = 0; lag <= measured.lags; ++lag) {
    fitted[lag] = base[lag];
    double weight = 1;
    for (std::size_t j = 1; fit.term == extra_term::ar && j <= ar_reach; ++j) {
      weight *= fit.extra;
      fitted[lag] += weight * (base[lag + j] + base[std::max(lag, j) - std::min(lag, j)]);
    }
  }
  const double variance = fitted[0];
  for (double& each : fitted) each /= variance;
  return fitted;
}

std::optional<double> autoregression_error(const measured_decay& measured, std::size_t order) noexcept {
  lag_array filter;
  return levinson(measured.correlations, std::span{filter}.first(order + 1));
}

}  // namespace tickfit
