#include "tickfit/diffusion/ou.hpp"

#include "diffusion/reversion_report.hpp"
#include "diffusion/tick_reversion.hpp"
#include "window/block_array.hpp"

#include <cmath>

namespace tickfit {
namespace {

quantity noise_scale(const lag_choice& choice, double dt) noexcept {
  const lag_fit& fit = choice.fit();
  const quote_noise_correction correction = quote_noise_correction::of(choice);
  const double variance = correction.variance_factor * fit.noise_variance / fit.variance_over(fit.lag);
  const double log_se = std::sqrt(overlap_at(fit.lag) / (2 * fit.pairs) + fit.slope_se * fit.slope_se / 4);
  return quantity::positive(std::sqrt(variance / dt), correction.error_factor * log_se);
}

quantity z_score(double level, const quantity& kappa, const quantity& mean, const quantity& sigma) noexcept {
  const double deviation = stationary_deviation(kappa.value, sigma.value);
  const double deviation_log_se =
      std::hypot(sigma.se.value_or(0) / sigma.value, kappa.se.value_or(0) / (2 * kappa.value));
  const double z = (level - mean.value) / deviation;
  return quantity::symmetric(z, std::hypot(mean.se.value_or(0) / deviation, z * deviation_log_se));
}

auto step_terms(const sample_ring& ring) noexcept {
  return [&ring](std::uint64_t first, std::size_t count) {
    return step_moments::of(block_at(ring.values(first - 1)), block_at(ring.values(first)),
                            block_at(unbroken(ring, first, count, 1).data()));
  };
}

/// Empty if the level does not vary, or the autocorrelation is not positive.
parameter least_squares_rate(const step_moments& total, double dt) noexcept {
  if (total.count <= 2 || total.level_level <= 0 || total.slope() <= -1) return std::nullopt;
  const double slope_se = std::sqrt(total.residual_variance() / total.level_level);
  return quantity::symmetric(-std::log1p(total.slope()) / dt, slope_se / ((1 + total.slope()) * dt));
}

quantity scaled(const quantity& value, double factor) noexcept {
  const auto part = [factor](std::optional<double> number) { return number ? std::optional{*number * factor} : number; };
  return {value.value * factor, part(value.se), part(value.low), part(value.high)};
}

/// The ordinary move is no larger than all moves together, as it would seem where bad prints hide bounce from the tables.
/// Its interval holds only if every move is ordinary.
void report_tick_sigma(const event_variogram& moves, bool by_tables, bool misled, double dt, ou_estimate& result) noexcept {
  constexpr std::size_t short_rung = 1;
  const double all_moves = moves.diffusion_at(short_rung) / std::sqrt(dt);
  const bool too_large = result.sigma && all_moves > 0 && result.sigma->value > moves.most_diffusion_at(short_rung) / std::sqrt(dt);
  if (all_moves > 0 && (!result.sigma || too_large || misled)) result.sigma = quantity{all_moves};
  const bool over_long_span = result.lag && result.lag->value > 1;
  if (over_long_span && result.sigma && result.realized_vol && result.sigma->value > result.realized_vol->high) result.sigma = quantity{result.realized_vol->value};
  if (result.sigma && !by_tables) result.sigma = quantity{result.sigma->value};
}

/// Its interval allows for the noise in a print, and for the moves that sigma leaves out.
void report_tick_z(double level, double noise_variance, ou_estimate& result) noexcept {
  if (!result.kappa || !result.mean || !result.sigma) return;
  quantity sigma = *result.sigma;
  if (!sigma.se && result.realized_vol)
    sigma.se = std::hypot(result.realized_vol->se.value_or(0), (result.realized_vol->value - sigma.value) / z_95);
  const quantity z = z_score(level, *result.kappa, *result.mean, sigma);
  const double noise = std::sqrt(noise_variance) / stationary_deviation(result.kappa->value, sigma.value);
  result.z = quantity::symmetric(z.value, std::hypot(z.se.value_or(0), noise));
  drop_non_finite(result.z);  // the deviation of tiny samples underflows
}

ou_estimate solve_ticks(const sample_ring& ring, const window_options& options, std::span<const lag_table> tables,
                        const event_sums& events, const parameter& least_squares) noexcept {
  constexpr double most_zero_steps = 0.05;
  ou_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  const event_sums::window_totals totals = events.total(ring);
  bool by_tables = false;
  bool climbed = false;
  if (result.status == status::ok) {
    lag_choice choice(tables, options);
    result.status = choice.status();
    if (result.status == status::ok) {
      report_reversion(ring, options, choice, choice.fit(), false, result);
      result.sigma = noise_scale(choice, options.dt);
      climbed = choice.fit().lag > 1;
    }
    by_tables = reconcile_reversion(ring, options.dt, events, totals, result);
    by_tables = by_tables && tables.front().zero_share() < most_zero_steps;
    result.kappa_ols = least_squares;
  }

  const event_variogram moves(totals, scaled(result.kappa.value_or(quantity{}), options.dt));
  if (const parameter volatility = moves.volatility()) result.realized_vol = scaled(*volatility, 1 / std::sqrt(options.dt));
  if (result.status == status::flat) result.realized_vol = quantity::symmetric(0, 0);
  if (result.status == status::too_fast && result.realized_vol) result.realized_vol = quantity{moves.step_size() / std::sqrt(options.dt)};
  result.flags.set(flag::few_moves, result.realized_vol && moves.is_mostly_leaps());
  const bool is_clean = by_tables && !climbed && events.filter().end_of_last_print() <= ring.first();
  if (result.kappa_ols && !is_clean) result.kappa_ols = quantity{result.kappa_ols->value};
  if (result.status != status::ok) {
    result.sigma.reset();
    return result;
  }
  // Under a change of level the tables take reversion for noise, and climb to too long a lag.
  if (!is_clean) report_tick_sigma(moves, by_tables, climbed && result.flags.has(flag::level_change), options.dt, result);
  const double least = result.realized_vol.value_or(quantity{}).low.value_or(0);
  report_tick_z(ring.newest(), is_clean ? 0 : moves.noise_variance(least * std::sqrt(options.dt)), result);
  return result;
}

}  // namespace

ou_estimator::ou_estimator(const window_options& options, accumulator_pool* pool)
    : options_(checked(options)), ladder_(options, pool), realized_(options), events_(options.bars ? nullptr : std::make_unique<event_sums>(options)), steps_(options.window, 1) {}

void ou_estimator::advance(const sample_ring& ring) noexcept {
  ladder_.advance(ring);
  events_ ? events_->advance(ring) : realized_.advance(ring);
  steps_.advance(ring, step_terms(ring));
}

void ou_estimator::rebuild(const sample_ring& ring) noexcept {
  ladder_.rebuild(ring);
  events_ ? events_->rebuild(ring) : realized_.rebuild(ring);
  steps_.clear();
  steps_.advance(ring, step_terms(ring));
}

ou_estimate ou_estimator::solve(const sample_ring& ring) const noexcept {
  if (events_) return solve_ticks(ring, options_, ladder_->tables(ring), *events_, least_squares_rate(steps_.total(ring, step_terms(ring)), options_.dt));
  ou_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  result.realized_vol = realized_.solve(ring);
  if (result.status != status::ok) return result;
  result.kappa_ols = least_squares_rate(steps_.total(ring, step_terms(ring)), options_.dt);

  lag_choice choice(ladder_->tables(ring), options_);
  result.status = choice.status();
  if (result.status != status::ok) return result;
  report_reversion(ring, options_, choice, choice.fit(), false, result);
  const quantity sigma = noise_scale(choice, options_.dt);
  result.sigma = sigma;
  if (result.kappa && result.mean) result.z = z_score(ring.newest(), *result.kappa, *result.mean, sigma);
  drop_non_finite(result.z);  // the deviation of tiny samples underflows
  return result;
}

}  // namespace tickfit
