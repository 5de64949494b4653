#include "tickfit/fractional/fou.hpp"

#include "fractional/joint_fit.hpp"
#include "tickfit/core/state_archive.hpp"
#include "tickfit/diffusion/reversion.hpp"

#include <numbers>
#include <stdexcept>

namespace tickfit {
namespace {

/// Half the distance between the exponents of the two whitening filters.
constexpr double filter_reach = 0.02;

fou_options checked(const fou_options& options) {
  if (options.method == fou_method::joint && (options.hurst || options.sigma || options.mean))
    throw std::invalid_argument("fou.hurst, fou.sigma and fou.mean apply to the methods ergodic and likelihood only");
  if (options.method == fou_method::ergodic && options.hurst.has_value() != options.sigma.has_value())
    throw std::invalid_argument("fou.method=ergodic takes fou.hurst and fou.sigma together");
  if (options.method == fou_method::likelihood && options.sigma)
    throw std::invalid_argument("fou.method=likelihood has no use for fou.sigma");
  if (options.hurst && !(*options.hurst > 0 && *options.hurst < 1))
    throw std::invalid_argument("fou.hurst must lie between 0 and 1");
  if (options.sigma && !(*options.sigma > 0)) throw std::invalid_argument("fou.sigma must be positive");
  return options;
}

/// The verdict needs this many relaxation times in the window, at the slow end of the rate's interval.
/// Fractional Brownian motion reaches it in about 3% of windows.
constexpr double least_proven_relaxations = 7.5;

}  // namespace

/// What any method finds, with time in steps.
struct fou_estimator::found {
  fou_law law;
  quantity rate;
  parameter hurst;
  parameter sigma;
};

fou_estimator::fou_estimator(const window_options& window, const fou_options& options)
    : window_(window), options_(checked(options)),
      roughness_(window, {options.method == fou_method::ergodic ? hurst_method::two_scale : hurst_method::noise_aware}),
      levels_(window.window, 0) {
  if (options.method != fou_method::likelihood) return;
  regressions_.resize(options.hurst ? 1 : 2, whitened_regression(window.window));
  regressions_.back().restart(0.5 + filter_reach);
  regressions_.front().restart(options.hurst.value_or(0.5 - filter_reach));
}

/// Moves the filters once the estimate has left the span in which they can be interpolated.
void fou_estimator::follow_hurst(const sample_ring& ring) noexcept {
  const parameter hurst = roughness_.solve(ring).hurst;
  if (!hurst) return;
  const double wanted = std::clamp(hurst->value, 2 * filter_reach, 1 - 2 * filter_reach);
  if (std::abs(wanted - regressions_.front().hurst() - filter_reach) <= 2 * filter_reach) return;
  regressions_.front().restart(wanted - filter_reach);
  regressions_.back().restart(wanted + filter_reach);
}

void fou_estimator::advance(const sample_ring& ring) noexcept {
  roughness_.advance(ring);
  levels_.advance(ring, roughness_.mask());
  if (clock_.completes_block(ring) && regressions_.size() == 2) follow_hurst(ring);
  for (whitened_regression& each : regressions_) each.advance(ring);
}

void fou_estimator::rebuild(const sample_ring& ring) noexcept {
  roughness_.rebuild(ring);
  levels_.clear();
  clock_.reset(ring);
  for (whitened_regression& each : regressions_) each.restart(each.hurst());
  if (regressions_.size() == 2) follow_hurst(ring);
  advance(ring);
}

std::optional<fou_estimator::found> fou_estimator::solve_joint(const sample_ring& ring, double variance,
                                                               outcome& result) const noexcept {
  const octaves data = octaves::of(roughness_, ring, result);
  if (result.status != status::ok) return std::nullopt;
  const auto fit = joint_fit::of(data, variance / data.unit, static_cast<double>(ring.size()), window_.averaged);
  if (fit && fit->too_fast) result.status = status::too_fast;
  if (!fit || fit->too_fast) return std::nullopt;
  result.flags.set(flag::at_bound, fit->hurst_at_bound || fit->too_slow);
  result.flags.set(flag::misfit, fit->misfit > misfit_limit(data.size - 3));
  fou_law law = fit->law;
  law.step_variance *= data.unit;
  const Eigen::Vector4d sigma_slopes{0.5, -std::log(window_.dt), 0, 0};
  return found{law, quantity::positive(law.rate, std::sqrt(fit->covariance(2, 2))),
               quantity::symmetric(law.hurst, std::sqrt(fit->covariance(1, 1))),
               quantity::positive(std::sqrt(law.step_variance) / std::pow(window_.dt, law.hurst),
                                  std::sqrt(sigma_slopes.dot(fit->covariance * sigma_slopes)))};
}

std::optional<fou_estimator::found> fou_estimator::solve_ergodic(const sample_ring& ring, double variance,
                                                                 outcome& result) const noexcept {
  found made;
  fou_law& law = made.law;
  if (options_.hurst && options_.sigma) {
    law = {std::pow(*options_.sigma * std::pow(window_.dt, *options_.hurst), 2), *options_.hurst};
  } else {
    const hurst_estimate rough = roughness_.solve(ring);
    result = rough;
    if (!rough.hurst || !rough.step_sigma) return std::nullopt;
    made = {{std::pow(rough.step_sigma->value, 2), rough.hurst->value}, {}, rough.hurst, rough.sigma};
  }
  // The logarithm of the rate, as the statistics that it is made from move in theirs.
  const auto log_rate = [&](double first, double second, double level) {
    const double hurst = law.hurst + (second - first) / std::log(4);
    const double step_variance = law.step_variance * std::exp(first) * bend_variance(law.hurst) / bend_variance(hurst);
    return std::log(fou_law::ergodic_rate(step_variance, hurst, variance * std::exp(level)));
  };
  constexpr double nudge = 1e-6;
  const double centre = log_rate(0, 0, 0);
  fou_vector slopes = fou_vector::Zero();
  slopes[max_octaves] = log_rate(0, 0, nudge) - centre;
  if (made.hurst) slopes.head<2>() << log_rate(nudge, 0, 0) - centre, log_rate(0, nudge, 0) - centre;
  law.rate = std::exp(centre);
  const fou_matrix covariance = law.covariance(static_cast<double>(ring.size()), !options_.mean);
  made.rate = quantity::positive(law.rate, std::sqrt(slopes.dot(covariance * slopes)) / nudge);
  return made;
}

std::optional<fou_estimator::found> fou_estimator::solve_likelihood(const sample_ring& ring,
                                                                    outcome& result) const noexcept {
  constexpr double most_masked_share = 0.002;
  const hurst_estimate rough = roughness_.solve(ring);
  result = rough;
  if (!rough.hurst || !rough.masked) return std::nullopt;
  const double unprimed = 12.0 / static_cast<double>(ring.size());  // the mask admits none of its first samples
  result.flags.set(flag::noisy,
                   (rough.noise && rough.noise->low > 0.0) || rough.masked->value > most_masked_share + unprimed);
  const auto low = regressions_.front().solve(ring, options_.mean);
  const auto high = regressions_.back().solve(ring, options_.mean);
  if (!low || !high) {
    if (ring.size() < whitened_regression::least_window)
      result.status = ring.size() < ring.window() ? status::warming : status::unresolved;
    return std::nullopt;
  }
  const double hurst = options_.hurst.value_or(rough.hurst->value);
  const double slope = (high->value - low->value) / (2 * filter_reach);
  const double rate = low->value + slope * (hurst - regressions_.front().hurst());
  const double step_sigma = (low->step_sigma + high->step_sigma) / 2;
  found made{{step_sigma * step_sigma, hurst, rate},
             quantity::symmetric(rate, std::hypot(low->se, slope * rough.hurst->se.value_or(0))),
             rough.hurst,
             rough.sigma};
  if (options_.hurst) {
    made.hurst.reset();
    made.sigma = quantity::positive(step_sigma / std::pow(window_.dt, hurst), 1 / std::sqrt(2 * ring.size()));
  }
  return made;
}

fou_estimate fou_estimator::solve(const sample_ring& ring) const noexcept {
  fou_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  if (result.status != status::ok) return result;
  const step_moments levels = levels_.total(ring, roughness_.mask());
  const double offset = levels.mean_level - options_.mean.value_or(levels.mean_level);
  const double variance = levels.level_level / levels.count + offset * offset;
  const std::optional<found> fit = options_.method == fou_method::joint     ? solve_joint(ring, variance, result)
                                   : options_.method == fou_method::ergodic ? solve_ergodic(ring, variance, result)
                                                                            : solve_likelihood(ring, result);
  if (!fit || !fit->rate.low || !fit->rate.high || !fit->rate.se) {
    if (result.status == status::ok) result.status = status::unresolved;
    return result;
  }
  const auto n = static_cast<double>(result.n);
  const double dt = window_.dt;
  const bool reverting = *fit->rate.low * n > least_proven_relaxations;
  const double slowest = reverting ? *fit->rate.low : std::min(0.0, *fit->rate.low);
  const quantity kappa{fit->rate.value / dt, *fit->rate.se / dt, slowest / dt, *fit->rate.high / dt};
  result.kappa = kappa;
  result.hurst = fit->hurst;
  result.sigma = fit->sigma;
  result.relaxations = quantity{fit->rate.value * n};
  result.verdict = reverting ? verdict::reverting : verdict::no_evidence;
  if (!reverting) return result;
  const double halving = std::numbers::ln2 * dt;
  result.half_life = {halving / fit->rate.value, half_life_of(kappa).se, halving / *fit->rate.high,
                      halving / *fit->rate.low};
  if (!options_.mean)
    result.mean = quantity::symmetric(levels.mean_level, std::sqrt(fit->law.variance() * fit->law.mean_share(n)));
  return result;
}

void fou_estimator::exchange_state(state_archive& archive) {
  archive(roughness_, levels_, regressions_, clock_);
}

}  // namespace tickfit
