#include "tickfit/fractional/hurst.hpp"

#include "fractional/joint_fit.hpp"
#include "fractional/power_law.hpp"
#include "tickfit/core/state_archive.hpp"

#include <stdexcept>
#include <string>

namespace tickfit {
namespace {

std::vector<difference> differences_for(const hurst_options& options, std::size_t window) {
  if (options.method == hurst_method::two_scale) return {{.lag = 1}, {.lag = 2, .skipped = 1}};
  if (options.method == hurst_method::ratio) return {{1, false}, {2, false, true}};
  std::vector<difference> kinds;
  if (options.method == hurst_method::noise_aware) {
    for (std::size_t lag = 1; kinds.size() < max_octaves && terms_per_lag * lag <= window; lag *= 2)
      kinds.push_back({lag});
    return kinds;
  }
  if (options.lags < 2 || options.lags > max_hurst_lags)
    throw std::invalid_argument("hurst.lags must be from 2 to " + std::to_string(max_hurst_lags));
  while (kinds.size() < options.lags) kinds.push_back({kinds.size() + 1, false});
  return kinds;
}

void report(const power_law& law, bool second_order, double dt, hurst_estimate& result) noexcept {
  result.hurst = quantity::symmetric(law.hurst, std::sqrt(law.hurst_variance));
  if (!(law.hurst > 0 && law.hurst < 1)) {
    result.flags.set(flag::at_bound);
    return;
  }
  const double gain = second_order ? bend_variance(law.hurst) : 1;
  const double gain_slope = second_order ? (gain - 4) * std::log(4) / gain : 0;  // of its logarithm, in hurst
  const auto scale_over = [&](double log_length) {
    const double slope = -gain_slope - 2 * log_length;
    const double variance = law.intercept_variance + 2 * slope * law.covariance + slope * slope * law.hurst_variance;
    return quantity::positive(std::exp(law.intercept / 2 - law.hurst * log_length) / std::sqrt(gain),
                              std::sqrt(variance) / 2);
  };
  result.step_sigma = scale_over(0);
  result.sigma = scale_over(std::log(dt));
}

/// Bounce that lasts several steps reads as roughness. The longest lags see it as plain noise, so where it may be at
/// work the interval reaches up to theirs.
void allow_for_lasting_noise(const octaves& data, quantity& hurst, flag_set& flags) noexcept {
  constexpr double random_walk = 0.5;
  constexpr double largest_unseen_bias = 0.15;  // noise that does more shows as misfit
  const double high = hurst.high.value_or(hurst.value);
  const bool misfit = flags.has(flag::misfit);
  if (!misfit && (high >= random_walk || high + largest_unseen_bias < random_walk)) return;
  const noisy_power_law law = noisy_power_law::fit(data.longest(), false);
  const double variance = law.covariance(1, 1);
  const double long_high = law.amplitude > 0 && variance > 0 ? law.hurst + z_95 * std::sqrt(variance) : 1;
  const double reach = std::min({long_high, misfit ? 1 : high + largest_unseen_bias, 1.0});
  if (reach <= high) return;
  hurst.high = reach;
  flags.set(flag::noisy);
}

/// `variance` and `variance_se` are in the octaves' unit.
quantity noise_deviation(const octaves& data, double variance, double variance_se) noexcept {
  const auto deviation = [&](double square) { return std::sqrt(std::max(0.0, square) * data.unit); };
  const double reach = z_95 * variance_se;
  return {deviation(variance), std::nullopt, deviation(variance - reach), deviation(variance + reach)};
}

void solve_noise_aware(const octaves& data, const window_options& window, hurst_estimate& result) noexcept {
  const noisy_power_law law = noisy_power_law::fit(data, window.averaged);
  if (!(law.amplitude > 0 && law.covariance(1, 1) > 0)) {
    result.status = status::unresolved;
    return;
  }
  const auto& covariance = law.covariance;
  report({std::log(law.amplitude * data.unit), law.hurst, covariance(0, 0), covariance(0, 1), covariance(1, 1)}, true,
         window.dt, result);
  result.flags.set(flag::at_bound, law.at_bound);
  result.flags.set(flag::misfit, law.misfit > misfit_limit(data.size - 3));
  if (window.averaged) return;
  if (!window.bars && !data.on_coarse_step() && result.hurst)
    allow_for_lasting_noise(data, *result.hurst, result.flags);
  result.noise = noise_deviation(data, law.noise_variance, std::sqrt(covariance(2, 2)));
}

/// It is (rate / dt)^2H / Γ(2H + 1), which is sigma² over twice the stationary variance.
quantity friction_of(const joint_fit& fit, double dt) noexcept {
  constexpr double nudge = 1e-6;
  const double hurst = fit.law.hurst;
  const auto log_friction = [&](double at) {
    return 2 * at * std::log(fit.law.rate / dt) - std::log(std::tgamma(2 * at + 1));
  };
  const Eigen::Vector4d slopes{0, (log_friction(hurst + nudge) - log_friction(hurst)) / nudge, 2 * hurst, 0};
  const double log_variance = slopes.dot(fit.covariance * slopes);
  // One over an estimated variance is too high on average, by the square of its relative error.
  return quantity::positive(std::exp(log_friction(hurst) - log_variance), std::sqrt(log_variance));
}

/// False if the window shows no such pull, and is left to the power law.
bool solve_with_pull(const octaves& data, const step_moments& levels, hurst_pull pull, const window_options& window,
                     hurst_estimate& result) noexcept {
  constexpr double least_relaxation_times = 20;
  const bool kou = pull == hurst_pull::kou;
  const auto count = static_cast<double>(result.n);
  // Holding the noise's variance above 0 would raise H on clean data, and a strong linear pull magnifies that.
  const bool signed_noise = window.averaged || !kou;
  const auto fit = joint_fit::of(data, levels.level_level / levels.count / data.unit, count, signed_noise, kou);
  if (!fit || fit->too_slow || (kou && fit->hurst_at_bound)) return false;
  if (fit->too_fast && pull == hurst_pull::slow) return false;
  if (fit->too_fast) {
    result.status = status::too_fast;
    return true;
  }
  const Eigen::Matrix4d& covariance = fit->covariance;
  const double hurst = fit->law.hurst;
  report({std::log(fit->law.step_variance * data.unit), hurst, covariance(0, 0), covariance(0, 1), covariance(1, 1)},
         false, window.dt, result);
  result.flags.set(flag::at_bound, fit->hurst_at_bound);
  result.flags.set(flag::misfit, fit->misfit > misfit_limit(data.size - 3));
  if (!window.averaged) result.noise = noise_deviation(data, fit->law.noise_variance, std::sqrt(covariance(3, 3)));
  if (!kou) return true;
  result.friction = friction_of(*fit, window.dt);
  result.flags.set(flag::short_window, fit->law.rate * count < least_relaxation_times);
  return true;
}

/// Rounding to a coarse step biases every estimate by an unknown amount.
void drop_intervals(hurst_estimate& result) noexcept {
  result.flags.set(flag::coarse_step);
  for (parameter* const biased : {&result.hurst, &result.sigma, &result.step_sigma, &result.noise, &result.friction}) {
    if (*biased) (*biased)->low = (*biased)->high = std::nullopt;
  }
}

/// yuima compares sums of squares rather than means, and divides the first by one less than its count.
void follow_yuima(power_law& law, std::size_t samples) noexcept {
  const auto n = static_cast<double>(samples);
  law.hurst += std::log2((n - 5) / (n - 2)) / 2;
  law.intercept += std::log((n - 2) / (n - 3));
}

}  // namespace

hurst_estimator::hurst_estimator(const window_options& window, const hurst_options& options)
    : window_(checked(window)), method_(options.method), pull_(options.pull) {
  if (options.coordinate >= window.dimension) throw std::invalid_argument("the series has no such coordinate");
  if (pull_ != hurst_pull::none) {
    if (method_ != hurst_method::noise_aware)
      throw std::invalid_argument("hurst.friction applies to hurst.method=noise-aware only");
    levels_.emplace(window.window, options.coordinate);
  }
  for (const difference& kind : differences_for(options, window.window))
    sums_.emplace_back(window.window, options.coordinate, kind);
  if (method_ != hurst_method::noise_aware) return;
  mask_.emplace(window.window, options.coordinate);
  noisy_power_law::prepare();
}

void hurst_estimator::advance(const sample_ring& ring) noexcept {
  if (mask_) mask_->advance(ring);
  for (variation_sum& sum : sums_) sum.advance(ring, mask());
  if (levels_) levels_->advance(ring, mask());
}

void hurst_estimator::rebuild(const sample_ring& ring) noexcept {
  if (mask_) mask_->restart(ring);
  for (variation_sum& sum : sums_) sum.clear();
  if (levels_) levels_->clear();
  advance(ring);
}

hurst_estimate hurst_estimator::solve(const sample_ring& ring) const noexcept {
  hurst_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  if (result.status != status::ok) return result;
  if (method_ == hurst_method::noise_aware) {
    const octaves data = octaves::of(*this, ring, result);
    if (result.status != status::ok) return result;
    const bool pulled = levels_ && solve_with_pull(data, levels_->total(ring, mask()), pull_, window_, result);
    if (!pulled) solve_noise_aware(data, window_, result);
    if (result.status != status::ok) return result;
    result.masked = quantity{data.masked_share};
    if (!window_.averaged && data.on_coarse_step()) drop_intervals(result);
    return result;
  }
  std::optional<power_law> law = regress_variations(sums_, ring);
  if (!law) {
    result.status = status::unresolved;
    return result;
  }
  if (method_ == hurst_method::two_scale) follow_yuima(*law, ring.size());
  report(*law, method_ == hurst_method::two_scale, window_.dt, result);
  constexpr double least_credible = 0.05;
  result.flags.set(flag::looks_like_increments,
                   law->hurst < std::max(least_credible, z_95 * std::sqrt(law->hurst_variance)));
  return result;
}

void hurst_estimator::exchange_state(state_archive& archive) {
  archive(mask_, sums_, levels_);
}

}  // namespace tickfit
