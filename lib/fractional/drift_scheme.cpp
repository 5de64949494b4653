#include "fractional/drift_scheme.hpp"

#include "numeric/order_statistics.hpp"
#include "tickfit/numeric/fractional_noise.hpp"

#include <stdexcept>
#include <string>

namespace tickfit {
namespace {

constexpr double step_times_stiffness = 0.1;

/// The origin, unless the drift has no value there, as log(x) has not.
drift_point first_state(drift_function& drift) noexcept {
  const drift_point at_origin = drift.at({});
  if (std::ranges::all_of(at_origin, usable)) return {};
  return {1, drift.dimension() == 2 ? 1.0 : 0.0};
}

drift_point state_at(const drift_samples& path, std::size_t index) noexcept {
  return {path[0][index], path.size() == 2 ? path[1][index] : 0};
}

/// The root mean square slope of the drift along the second half of a path, with each coordinate in units of its noise.
double stiffness(drift_function& drift, const drift_noise& noise, const drift_samples& path) noexcept {
  const std::size_t half = path[0].size() / 2;
  double drift_changes = 0;
  double moves = 0;
  drift_point before = drift.at(state_at(path, half - 1));
  for (std::size_t i = half; i < path[0].size(); ++i) {
    const drift_point after = drift.at(state_at(path, i));
    for (std::size_t c = 0; c < path.size(); ++c) {
      const double unit = noise.sigma[c] > 0 ? noise.sigma[c] : 1;
      drift_changes += std::pow((after[c] - before[c]) / unit, 2);
      moves += std::pow((path[c][i] - path[c][i - 1]) / unit, 2);
    }
    before = after;
  }
  return std::sqrt(drift_changes / moves);
}

/// Runs short paths one after another until their step suits the drift. They are also the burn-in.
std::optional<drift_pace> find_pace(drift_function& drift, const drift_noise& noise, double first_step,
                                    const drift_shocks& shocks) {
  constexpr int max_rounds = 32;
  constexpr double max_change = 8;
  constexpr double accepted_change = 1.5;
  drift_samples pilot(shocks.size(), std::vector<double>(pilot_steps));
  drift_pace pace{first_state(drift), first_step};
  for (int round = 0; round < max_rounds; ++round) {
    if (!integrate(drift, noise, pace, shocks, pilot)) {
      pace.step /= max_change;
      continue;
    }
    const double change = step_times_stiffness / (stiffness(drift, noise, pilot) * pace.step);
    if (std::isnan(change)) return std::nullopt;
    pace = {state_at(pilot, pilot_steps - 1), pace.step * std::clamp(change, 1 / max_change, max_change)};
    if (change < accepted_change && change > 1 / accepted_change) return pace;
  }
  return std::nullopt;
}

robust_scale scale_of(const std::vector<double>& values) {
  std::vector<double> picks(pilot_steps);
  for (std::size_t i = 0; i < picks.size(); ++i) picks[i] = values[stride_pick(i, picks.size(), values.size())];
  return robust_scale::of(picks, 0);
}

/// Euler's step predicts and the trapezoid rule corrects. The drift at the prediction also opens the next
/// step, so the error is of second order for one evaluation a step.
template <std::size_t Dimension>
bool integrate_in(drift_function& drift, const drift_noise& noise, const drift_pace& pace, const drift_shocks& shocks,
                  drift_samples& path) noexcept {
  const double step = pace.step;
  const double shock_scale = std::pow(step, noise.hurst);
  drift_point state = pace.start;
  drift_point slope = drift.at(state);
  for (std::size_t i = 0; i < path[0].size(); ++i) {
    for (std::size_t c = 0; c < Dimension; ++c)
      state[c] += step * slope[c] + noise.sigma[c] * shock_scale * double{shocks[c][i]};
    const drift_point next_slope = drift.at(state);
    for (std::size_t c = 0; c < Dimension; ++c) {
      state[c] += step / 2 * (next_slope[c] - slope[c]);
      if (!usable(state[c])) return false;
      path[c][i] = state[c];
    }
    slope = next_slope;
  }
  return true;
}

}  // namespace

drift_shocks draw_shocks(double hurst, std::size_t dimension, std::size_t count, std::uint64_t seed) {
  drift_shocks shocks(dimension);
  for (std::size_t c = 0; c < dimension; ++c) {
    const std::vector<double> noise = fractional_noise(hurst, count, c == 0 ? seed : ~seed);
    shocks[c].resize(count);
    std::ranges::transform(noise, shocks[c].begin(), [](double shock) { return static_cast<float>(shock); });
  }
  return shocks;
}

bool integrate(drift_function& drift, const drift_noise& noise, const drift_pace& pace, const drift_shocks& shocks,
               drift_samples& path) noexcept {
  return (path.size() == 1 ? integrate_in<1> : integrate_in<2>)(drift, noise, pace, shocks, path);
}

std::optional<stationary_run> run_stationary(drift_function& drift, const drift_noise& noise, double first_step,
                                             const drift_shocks& shocks, drift_samples& path) {
  constexpr double min_relaxation_times = 64;
  const std::optional<drift_pace> pace = find_pace(drift, noise, first_step, shocks);
  if (!pace) return std::nullopt;
  stationary_run run{*pace};
  path.resize(shocks.size());
  for (std::vector<double>& row : path) row.resize(shocks[0].size());
  if (!integrate(drift, noise, run.pace, shocks, path)) {
    run.pace.step /= 4;  // a steep drift can outrun its usual step far out in a tail
    if (!integrate(drift, noise, run.pace, shocks, path)) return std::nullopt;
  }
  for (std::size_t c = 0; c < path.size(); ++c) {
    run.scales[c] = scale_of(path[c]);
    if (run.scales[c].scale <= 0) return std::nullopt;
    const double variance_in_noise = std::pow(run.scales[c].scale / noise.sigma[c], 2);
    run.relaxation_time = std::max(
        run.relaxation_time, std::pow(2 * variance_in_noise / std::tgamma(2 * noise.hurst + 1), 0.5 / noise.hurst));
  }
  const double span = run.pace.step * static_cast<double>(path[0].size());
  return span >= min_relaxation_times * run.relaxation_time ? std::optional{run} : std::nullopt;
}

std::optional<stationary_run> probe_drift(drift_function& drift, const drift_noise& noise, double first_step,
                                          std::uint64_t seed) {
  constexpr std::size_t steps = 8 * pilot_steps;
  drift_samples path;
  return run_stationary(drift, noise, first_step, draw_shocks(noise.hurst, drift.dimension(), steps, seed), path);
}

drift_samples drift_path(drift_function& drift, const drift_noise& noise, double dt, std::size_t count,
                         std::uint64_t seed) {
  constexpr double refinement = 4;  // finer than the fit's own steps, so that a test of it shows their bias
  constexpr double substeps_without_law = 16;
  constexpr double relaxation_times = 10;
  constexpr double longest_burn_in = 1 << 18;
  const std::optional<stationary_run> probe = probe_drift(drift, noise, dt, seed ^ 0x9E3779B97F4A7C15U);
  const double substeps = probe ? std::ceil(refinement * std::max(1.0, dt / probe->pace.step)) : substeps_without_law;
  const drift_pace pace{probe ? probe->pace.start : first_state(drift), dt / substeps};
  const double burn_in =
      probe ? std::min(std::ceil(relaxation_times * probe->relaxation_time / pace.step), longest_burn_in) : 0;
  const double length = burn_in + static_cast<double>(count) * substeps;
  if (!(length <= max_fractional_draw)) {
    throw std::invalid_argument("this path needs more than " + std::to_string(max_fractional_draw) +
                                " substeps; ask for fewer ticks, or a shorter step");
  }
  const drift_shocks shocks = draw_shocks(noise.hurst, drift.dimension(), static_cast<std::size_t>(length), seed);
  drift_samples path(shocks.size(), std::vector<double>(shocks[0].size()));
  if (!integrate(drift, noise, pace, shocks, path))
    throw std::invalid_argument("its path diverges, or reaches a point where the formula has no value");
  for (std::vector<double>& row : path) {
    for (std::size_t i = 0; i < count; ++i)
      row[i] = row[static_cast<std::size_t>(burn_in) + i * static_cast<std::size_t>(substeps)];
    row.resize(count);
    row.shrink_to_fit();
  }
  return path;
}

}  // namespace tickfit
