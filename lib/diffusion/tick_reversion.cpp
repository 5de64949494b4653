#include "diffusion/tick_reversion.hpp"

#include "diffusion/reconcile.hpp"
#include "diffusion/reversion_report.hpp"
#include "tickfit/core/state_archive.hpp"
#include "tickfit/pairs/dickey_fuller.hpp"

namespace tickfit {
namespace {

quantity noise_scale(const lag_choice& choice, double dt) noexcept {
  const lag_fit& fit = choice.fit();
  const quote_noise_correction correction = quote_noise_correction::of(choice);
  const double variance = correction.variance_factor * fit.noise_variance / fit.variance_over(fit.lag);
  const double log_se = std::sqrt(overlap_at(fit.lag) / (2 * fit.pairs) + fit.slope_se * fit.slope_se / 4);
  return quantity::positive(std::sqrt(variance / dt), correction.error_factor * log_se);
}

/// The ordinary move is no larger than all moves together, as it would seem where bad prints hide bounce from the
/// tables. Under a change of level they take reversion for noise, and climb to too long a lag.
void check_sigma(const event_variogram& moves, bool climbed, double dt, ou_estimate& result) noexcept {
  constexpr std::size_t short_rung = 1;
  const double all_moves = moves.diffusion_at(short_rung) / std::sqrt(dt);
  const bool is_misled = !result.sigma || (climbed && result.flags.has(flag::level_change)) ||
                         result.sigma->value > moves.most_diffusion_at(short_rung) / std::sqrt(dt);
  if (all_moves > 0 && is_misled) result.sigma = quantity{all_moves};
  if (climbed && result.sigma && result.realized_vol && result.sigma->value > result.realized_vol->high)
    result.sigma = quantity{result.realized_vol->value};
}

/// Before there is a fit, the volatility still allows for what reversion the events show.
quantity rate_per_step(const ou_estimate& result, const event_sums::window_totals& totals, double dt) noexcept {
  if (result.kappa) return per_time(*result.kappa, 1 / dt);
  const std::optional<event_fit> fit = event_fit::of(totals);
  return fit ? quantity::symmetric(fit->kappa, fit->kappa_se) : quantity{};
}

/// Where few fresh ticks move the price, its rounding outlasts the longest lag, and would read as reversion.
bool is_mostly_rounding(const event_sums::window_totals& totals, double zero_share) noexcept {
  constexpr double least_moving_share = 0.1;
  return (1 - zero_share) * totals.sums.span[0] < least_moving_share * totals.sums.count[0];
}

/// Per root of a step. A series that reverts within a step shows only the size of its steps.
parameter volatility_in(status state, const event_variogram& moves) noexcept {
  if (state == status::flat) return quantity::symmetric(0, 0);
  const parameter volatility = moves.volatility();
  return volatility && state == status::too_fast ? quantity{moves.step_size()} : volatility;
}

}  // namespace

tick_reversion::answer tick_reversion::solve(const sample_ring& ring, const lag_ladder& ladder) const noexcept {
  constexpr double most_zero_steps = 0.05;
  constexpr double coarse_zero_steps = 0.4;
  const double dt = options_.dt;
  answer found;
  ou_estimate& result = found.estimate;
  static_cast<outcome&>(result) = ring.assess();
  const event_sums::window_totals totals = events_.total(ring);
  bool by_tables = false;
  bool climbed = false;
  if (result.status == status::ok) {
    lag_choice choice(ladder, ring, options_);
    result.status = choice.status();
    if (result.status == status::ok) {
      report_reversion(ring, options_, choice, choice.fit(), false, result);
      result.sigma = noise_scale(choice, dt);
      climbed = choice.fit().lag > 1;
    }
    const double zero_share = ladder.table(ring, 0).zero_share();
    const bool is_beyond_help = result.status == status::unresolved && is_mostly_rounding(totals, zero_share);
    by_tables =
        !is_beyond_help && reconcile_reversion(ring, dt, events_, totals, result) && zero_share < most_zero_steps;
    // What mostly stands still does not revert within a step.
    if (result.status == status::too_fast && zero_share > coarse_zero_steps) result.status = status::unresolved;
  }

  const event_variogram moves(totals, rate_per_step(result, totals, dt));
  const parameter volatility = volatility_in(result.status, moves);
  if (volatility) result.realized_vol = per_time(*volatility, std::sqrt(dt));
  result.flags.set(flag::few_moves, volatility && moves.is_mostly_leaps());
  if (result.status != status::ok) {
    result.sigma.reset();
    return found;
  }
  found.is_clean = by_tables && !climbed && events_.filter().end_of_last_print() <= ring.first();
  if (found.is_clean) return found;
  check_sigma(moves, climbed, dt, result);
  if (result.sigma && !by_tables) result.sigma = quantity{result.sigma->value};
  if (volatility) found.noise_variance = moves.noise_variance(volatility->low.value_or(0));
  return found;
}

void tick_reversion::exchange_state(state_archive& archive) {
  archive(events_);
}

}  // namespace tickfit
