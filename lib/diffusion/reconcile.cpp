#include "diffusion/reconcile.hpp"

#include "diffusion/reversion_report.hpp"
#include "tickfit/pairs/dickey_fuller.hpp"

namespace tickfit {
namespace {

/// Errors that let each move have its own size reject a little too often.
constexpr double robust_margin = 0.15;

quantity rate_of(const event_fit& fit, double dt) noexcept {
  constexpr double lost_to_filter = 0.05;  // Under heavy tails it takes out some true moves that came back soon.
  quantity kappa = quantity::symmetric(fit.kappa / dt, fit.kappa_se / dt);
  kappa.low = kappa.low.value_or(0) - fit.kappa_doubt / dt;
  kappa.high = kappa.high.value_or(0) + lost_to_filter * std::max(0.0, kappa.value);
  return kappa;
}

/// Of the last stretch; empty if that is too short to show it.
parameter mean_of_stretch(const event_sums::window_totals& totals, const quantity& kappa, double dt) noexcept {
  const quantity per_step = per_time(kappa, 1 / dt);
  const double relaxations = per_step.value * totals.last_span;
  const parameter volatility = event_variogram(totals, per_step).volatility();
  if (relaxations < 1 || !volatility) return std::nullopt;
  const double offset = totals.last_move / relaxations;
  const double diffusion =
      std::sqrt(std::max(0.0, std::pow(volatility->value, 2) - totals.leaps_2 / totals.sums.span[0]));
  const double kappa_error = kappa.se.value_or(0) / kappa.value;
  const double average_se = diffusion * std::sqrt(totals.last_span) / relaxations;
  return quantity::symmetric(totals.last_average + offset,
                             std::hypot(average_se * (1 + kappa_error / 2), offset * kappa_error));
}

void report_alone(const event_fit& fit, const event_sums::window_totals& totals, double dt,
                  reversion_estimate& result) noexcept {
  const quantity kappa = rate_of(fit, dt);
  result.status = status::ok;
  result.kappa = kappa;
  result.lag = quantity{std::round(fit.span)};
  result.misfit.reset();
  result.flags.set(flag::smooth, fit.smooth && fit.score < critical_score);
  report_verdict(fit.score + robust_margin, fit.smooth,
                 kappa.value > 0 ? mean_of_stretch(totals, kappa, dt) : std::nullopt, result);
}

void withdraw(reversion_estimate& result) noexcept {
  const outcome without{status::unresolved, verdict::none, result.flags, result.n};
  result = {};
  static_cast<outcome&>(result) = without;
}

void span_both(const event_fit& fit, const event_sums::window_totals& totals, double dt, const quantity& by_tables,
               bool takes_lesser, reversion_estimate& result) noexcept {
  const quantity by_events = rate_of(fit, dt);
  const double low = std::min(by_tables.low.value_or(0), by_events.low.value_or(0));
  const double high = std::max(by_tables.high.value_or(0), by_events.high.value_or(0));
  const quantity chosen = takes_lesser && by_events.value < by_tables.value ? by_events : by_tables;
  result.kappa = quantity{chosen.value, (high - low) / (2 * z_95), low, high};
  if (result.verdict != verdict::reverting || !result.score) return;
  report_verdict(result.score->value, false, chosen.value > 0 ? mean_of_stretch(totals, chosen, dt) : std::nullopt,
                 result);
}

}  // namespace

bool reconcile_reversion(const sample_ring& ring, double dt, const event_sums& events,
                         const event_sums::window_totals& totals, reversion_estimate& result) noexcept {
  constexpr double leap_in_swings = 4;
  constexpr double least_event_share = 0.8;
  constexpr double most_decay = 0.7;
  const print_filter& filter = events.filter();
  const bool has_run = filter.end_of_last_run() > ring.first();
  const double leap = filter.doubtful_leap(ring);
  const bool spoiled =
      has_run || events.has_level_change(ring) || (leap > 0 && events.changes_level(leap, leap_in_swings));
  result.flags.set(flag::bad_run, has_run);
  result.flags.set(flag::level_change, events.has_level_change(ring));

  const std::optional<event_fit> fit = event_fit::of(totals);
  if (!fit) {
    if (spoiled && result.kappa) withdraw(result);
    return false;
  }
  result.flags.set(flag::several_scales, fit->several_scales);
  if (!result.kappa && !spoiled && fit->kappa * fit->span > most_decay) return true;
  if (spoiled || !result.kappa) {
    report_alone(*fit, totals, dt, result);
    return false;
  }
  const bool is_clean = fit->rung == 0 && totals.sums.count[0] >= least_event_share * totals.sums.span[0];
  const bool stands = is_clean && event_variogram(totals, {}).is_plain();
  if (!stands) span_both(*fit, totals, dt, *result.kappa, !is_clean, result);
  // Where moves are plain to see, their own sizes must bear the verdict out. At an open they shrink as if it reverted.
  const bool is_seen = is_clean && result.lag && result.lag->value == 1;
  if (is_seen && result.verdict == verdict::reverting && result.score) {
    const double joint_score = (result.score->value + fit->score) / 2 + (stands ? 1 : 1.5) * robust_margin;
    if (joint_score >= critical_score) report_verdict(joint_score, true, std::nullopt, result);
  }
  return stands;
}

}  // namespace tickfit
