#include "long_memory/decay_fit.hpp"

#include "long_memory/decay_models.hpp"
#include "long_memory/lane_prediction.hpp"
#include "numeric/levinson.hpp"

namespace tickfit {
namespace {

/// The share by which a search may misjudge an error: a small part of one unit of the likelihood ratio.
double error_tolerance(const measured_decay& measured) noexcept {
  constexpr double ratio_units = 0.005;
  return ratio_units / measured.effective_n;
}

/// A correlation, at a lag above 0, once white noise has taken all but the share `signal` of the variance.
double diluted(double correlation, double signal, double n) noexcept {
  return signal * correlation - (1 - signal) / (n - 1);
}

lag_array correlations_at(const measured_decay& measured, decay_model model, double value) noexcept {
  lag_array correlations = {};
  centred_correlations(model, value, measured.n, std::span{correlations}.first(measured.lags + 1));
  return correlations;
}

/// `fit` at the given value, under the noise that then does best.
decay_fit profile_noise(const measured_decay& measured, decay_fit fit, double value) noexcept {
  const lag_array model = correlations_at(measured, fit.model, value);
  const auto errors_at = [&](const lanes signals) {
    const double n = measured.n;
    alignas(sizeof(lanes)) lane_correlations models;
    models[0].fill(1);
    for (std::size_t lag = 1; lag <= measured.lags; ++lag) {
      for (std::size_t lane = 0; lane < lane_count; ++lane) models[lag][lane] = diluted(model[lag], signals[lane], n);
    }
    return predict(measured, models, measured.lags).variance;
  };
  const least_cost best = search_in_lanes(std::cref(errors_at), {0, 1}, error_tolerance(measured));
  fit.value = value;
  fit.extra = best.place;
  fit.error = best.cost;
  return fit;
}

struct lane_fits {
  lanes errors = {};
  lanes ar = {};
};

/// A fit without noise at each of up to eight values, with the AR term, if it has one, that then does best.
lane_fits profile(const measured_decay& measured, const decay_fit& fit, std::span<const double> values) noexcept {
  alignas(sizeof(lanes)) lane_correlations models;
  lag_array model = {};
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if (lane < values.size()) model = correlations_at(measured, fit.model, values[lane]);
    for (std::size_t lag = 0; lag <= measured.lags; ++lag) models[lag][lane] = model[lag];
  }
  if (fit.term == extra_term::none) return {predict(measured, models, measured.lags).variance};
  const prediction_errors errors = predict(measured, models, measured.lags - 1);
  lane_fits fits;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    fits.ar[lane] = errors.lagged[lane] / errors.variance[lane];
    fits.errors[lane] = errors.variance[lane] - fits.ar[lane] * errors.lagged[lane];
  }
  return fits;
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
    const double ratio = measured.effective_n * std::log(profile_noise(measured, fit, limit).error / fit.error);
    const double stretch = limit_root / std::sqrt(std::max(ratio, least_ratio));
    limit = std::clamp(fit.value + (limit - fit.value) * stretch, range.low, range.high);
  }
  return limit;
}

}  // namespace

decay_fit fit_decay(const measured_decay& measured, decay_model model, extra_term term) noexcept {
  decay_fit fit{model, term};
  const search_range range = range_of(fit);
  if (term == extra_term::noise) {
    constexpr int coarse_bits = 11;  // its standard error is wide
    constexpr double margin = 2e-3;
    fit.error = std::numeric_limits<double>::infinity();
    const auto error_at = [&](double value) {
      const decay_fit tried = profile_noise(measured, fit, value);
      if (tried.error <= fit.error) fit = tried;
      return tried.error;
    };
    static_cast<void>(argmin(error_at, range, coarse_bits));
    fit.at_bound = std::min(fit.value - range.low, range.high - fit.value) < margin;
    return fit;
  }
  const auto errors_at = [&](const lanes& values) { return profile(measured, fit, values).errors; };
  fit.value = search_in_lanes(std::cref(errors_at), range, error_tolerance(measured)).place;
  const lane_fits best = profile(measured, fit, std::array{fit.value});
  fit.extra = best.ar[0];
  fit.error = best.errors[0];
  fit.at_bound = range.at_edge(fit.value);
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
  const lanes errors = profile(measured, fit, std::array{fit.value - step, fit.value + step}).errors;
  const double rise = errors[0] + errors[1] - 2 * fit.error;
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
  if (fit.term == extra_term::noise) {
    for (double& each : std::span{base}.subspan(1)) each = diluted(each, fit.extra, measured.n);
  }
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
