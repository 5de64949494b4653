#include "diffusion/bar_reversion.hpp"

#include "diffusion/lag_choice.hpp"
#include "tickfit/core/state_archive.hpp"

#include <numbers>

namespace tickfit {
namespace {

/// A second chance at the verdict must add few false ones, so the segments' test gets a tenth of the 5%.
constexpr double share_of_level = 0.1;

window_options of_one_leg(window_options options) noexcept {
  options.dimension = 1;
  return options;
}

/// The robust fit's scale. It has an interval only if the steps look normal and independent, with one variance,
/// and are seldom zero.
quantity bar_sigma(const lag_fit& fit, const bar_steps& steps, const two_way_estimate& tested, double dt) noexcept {
  constexpr double most_excess_dispersion = 60;  // times the count; steady steps give 30
  constexpr double most_zero_share = 0.1;
  constexpr double normal_kurtosis = 3;
  constexpr double kurtosis_variance = 24;  // times the count
  constexpr double errors = 3;
  const double sigma = std::sqrt(fit.noise_variance / fit.variance_over(fit.lag) / dt);
  const bool normal = steps.kurtosis() < normal_kurtosis + errors * std::sqrt(kurtosis_variance / steps.count);
  const bool steady =
      (tested.dispersion - 1) * steps.count < most_excess_dispersion * static_cast<double>(tested.block);
  if (!normal || !steady || tested.needs_lags || steps.zeros > most_zero_share * steps.count) return {sigma};
  return quantity::positive(sigma, std::sqrt(overlap_at(fit.lag) / (2 * fit.pairs) + fit.slope_se * fit.slope_se / 4));
}

/// The test's rate, unless the robust fit knows better: that allows for averaged samples, and its instrument sees
/// through noise which, on top of fast reversion, looks like faster reversion.
quantity better_rate(const quantity& tested, bool has_lags, const lag_fit& fit, bool averaged) noexcept {
  constexpr double errors = 2.5;
  constexpr double fast_rate = 0.25;  // below it, the lags see the noise
  const quantity robust = quantity::symmetric(fit.rate(), fit.slope_se / (fit.persistence() * fit.lag));
  const bool is_inflated = !has_lags && robust.value + errors * robust.se.value_or(0) < tested.value;
  return robust.value > 0 && ((averaged && tested.low.value_or(0) > 0) || (is_inflated && tested.value > fast_rate))
             ? robust
             : tested;
}

/// A change of level makes a fit with one mean find too little reversion. The segments' fit replaces it if it clearly
/// finds more; otherwise kappa's interval is stretched to hold what that fit allows.
void allow_for_levels(const segmented_reversion& segmented, quantity& kappa, ou_estimate& result) noexcept {
  constexpr double clear_p_value = 0.05 * share_of_level;
  const bool is_clear = segmented.p_value < clear_p_value && segmented.rate.low.value_or(0) > kappa.value;
  result.flags.set(flag::level_change, segmented.has_gap && kappa.high && segmented.rate.value > *kappa.high);
  if (!is_clear || segmented.noisy) {
    if (kappa.high) kappa.high = std::max(*kappa.high, segmented.rate.high.value_or(0));
    return;
  }
  result.flags.set(flag::level_change);
  kappa = segmented.rate;
  if (result.verdict == verdict::none || result.flags.has(flag::smooth)) return;
  result.mean = segmented.mean;
  if (result.verdict == verdict::reverting) return;
  result.verdict = verdict::reverting;
  result.score = quantity{segmented.score};
  result.p_value = quantity{segmented.p_value / share_of_level};
}

}  // namespace

quantity selected_half_life(const quantity& kappa, double p_value) noexcept {
  constexpr double ln2 = std::numbers::ln2;
  constexpr double clear_p_value = 0.005;
  const double low = kappa.low.value_or(0);
  const double slowest = low * (1 - std::min(1.0, p_value / clear_p_value));
  return {ln2 / kappa.value, ln2 * kappa.se.value_or(0) / (kappa.value * kappa.value),
          kappa.high ? ln2 / *kappa.high : 0, slowest > 0 ? std::optional{ln2 / slowest} : std::nullopt};
}

bar_reversion::bar_reversion(const window_options& options)
    : options_(options), test_(of_one_leg(options)), volatility_(test_), segments_(test_.cleaned()) {}

void bar_reversion::advance(const sample_ring& ring) noexcept {
  for (bool more = true; more;) {
    more = test_.advance_block(ring);
    volatility_.advance(ring, test_);
    segments_.advance(test_.cleaned());
  }
}

void bar_reversion::rebuild(const sample_ring& ring) noexcept {
  test_.restart(ring);
  volatility_.clear();
  segments_.clear();
  advance(ring);
}

void bar_reversion::fit_reversion(const sample_ring& ring, const lag_ladder& ladder, const bar_steps& steps,
                                  ou_estimate& result) const noexcept {
  constexpr double least_unaided_persistence = 0.4;
  const two_way_estimate tested = test_.solve(ring);
  std::optional<lag_choice> robust;
  const status robust_status =
      ring.size() >= min_samples ? robust.emplace(ladder, ring, options_).status() : status::ok;
  // The robust fit's instrument can be too weak where the test still sees persistence.
  if (robust_status != status::ok) robust.reset();
  const double least_persistence = robust_status == status::ok ? too_fast_persistence : least_unaided_persistence;
  result.status = robust_status == status::unresolved ? robust_status : tested.status;
  if (result.status != status::ok) return;
  if (!tested.rate || std::exp(-tested.rate->value) <= least_persistence) {
    result.status = status::too_fast;
    return;
  }
  quantity kappa =
      robust ? better_rate(*tested.rate, tested.needs_lags, robust->fit(), options_.averaged) : *tested.rate;
  result.flags |= tested.flags;
  result.verdict = tested.verdict;
  result.mean = tested.mean;
  result.score = quantity{tested.score};
  if (tested.p_value) result.p_value = quantity{*tested.p_value};
  result.flags.set(flag::short_window, ring.size() < min_samples);
  if (const auto segmented = segments_.solve(test_.cleaned())) allow_for_levels(*segmented, kappa, result);
  result.kappa = kappa;
  if (!robust) return;

  const lag_fit& fit = robust->fit();
  if (const auto caveat = robust->caveat()) result.flags.set(*caveat);
  result.sigma = bar_sigma(fit, steps, tested, options_.dt);
  result.lag = quantity{fit.lag};
  result.misfit = quantity{fit.misfit};
  if (result.verdict == verdict::reverting && robust->smooth()) {
    result.flags.set(flag::smooth);
    result.verdict = verdict::no_evidence;
    result.mean.reset();
  }
}

ou_estimate bar_reversion::solve(const sample_ring& ring, const lag_ladder& ladder) const noexcept {
  ou_estimate result;
  static_cast<outcome&>(result) = ring.assess(min_bars);
  const auto [good, bad] = volatility_.total(ring, test_);
  const bool drops_bad = bad.second > good.second;
  const bar_steps steps = drops_bad ? good : good + bad;
  result.flags.set(flag::bad_run, drops_bad);
  result.flags.set(flag::few_moves, steps.few_moves());
  if (result.status == status::ok) fit_reversion(ring, ladder, steps, result);

  const quantity rate = result.kappa.value_or(quantity{});
  const bool reverts = result.verdict == verdict::reverting;
  const bool corrects = reverts || (result.verdict == verdict::none && rate.low.value_or(0) > 0);
  if (const parameter volatility = steps.volatility(corrects ? rate : quantity{}, options_.averaged))
    result.realized_vol = per_time(*volatility, std::sqrt(options_.dt));
  if (result.kappa) result.kappa = per_time(rate, options_.dt);
  if (reverts && result.p_value)
    result.half_life = selected_half_life(per_time(rate, options_.dt), result.p_value->value);
  return result;
}

bool bar_reversion::rules_out_reversion(const sample_ring& ring, double p_value) const noexcept {
  if (ring.size() < min_bars) return true;
  if (test_.least_p_value(ring) < p_value) return false;
  const auto segmented = segments_.solve(test_.cleaned());
  return !segmented || segmented->p_value / share_of_level >= p_value;
}

void bar_reversion::exchange_state(state_archive& archive) {
  archive(test_, volatility_, segments_);
}

}  // namespace tickfit
