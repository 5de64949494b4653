#include "tickfit/pairs/two_way_test.hpp"

#include "pairs/leg_weights.hpp"
#include "tickfit/core/state_archive.hpp"

#include <numbers>
#include <stdexcept>
#include <utility>

namespace tickfit {
namespace {

constexpr std::size_t samples_per_mean = 4;
constexpr std::size_t least_to_coarsen = samples_per_mean * sample_ring::shortest_window;
/// Standard errors grow as this power of the dispersion.
constexpr double dispersion_power = 0.15;

double two_way_p_value(double score, std::size_t legs) noexcept {
  // The normal quantile of the p-value is a quadratic in the score, fitted to 200,000 random walks.
  constexpr std::array<std::array<double, 3>, most_tested_legs> quadratics{{{1.3991, 1.3199, 0.0313},
                                                                            {2.1792, 1.3421, 0.0279},
                                                                            {2.8210, 1.3297, 0.0164},
                                                                            {3.5662, 1.4535, 0.0300},
                                                                            {4.1682, 1.5084, 0.0331},
                                                                            {4.6342, 1.5108, 0.0295},
                                                                            {5.2270, 1.6014, 0.0385},
                                                                            {5.6211, 1.5964, 0.0348}}};
  const auto [constant, linear, square] = quadratics[legs - 1];
  const double clamped = std::clamp(score, -8.0, 1.0);
  return std::erfc(-(constant + clamped * (linear + clamped * square)) / std::numbers::sqrt2) / 2;
}

/// The window's spread at one coarseness.
struct hedged_window {
  hedged_window(const lagged_sums& of, lagged_sums::totals totals, std::size_t legs) noexcept : sums(&of) {
    of.total(totals);
    weights = leg_weights(totals, legs).hedge();
    spread = of.spread(totals, weights);
    unbroken_share = totals[0].unbroken / static_cast<double>(spread.points - 1);
  }

  [[nodiscard]] bool wants_coarsening(bool bars) const noexcept {
    constexpr double bounce_correlation = -0.25;
    constexpr std::size_t most_tick_points = 256;
    constexpr double least_unbroken_share = 0.9;  // coarsening loses every step near a break
    if (spread.points < least_to_coarsen || unbroken_share < least_unbroken_share) return false;
    const double correlation = spread.step_step[1] / spread.step_step[0];
    return bars ? correlation < bounce_correlation : correlation < 0 || spread.points > most_tick_points;
  }

  /// The share of a deviation that goes in one step is this times the fit's slope.
  [[nodiscard]] double gain(const dickey_fuller_fit& fit) const noexcept {
    constexpr double least_damping = 0.05;
    return 1 / (std::max(least_damping, 1 - fit.lag_total) * unbroken_share);
  }

  [[nodiscard]] parameter rate(const dickey_fuller_fit& fit, double inflation, std::size_t legs) const noexcept {
    const double error = inflation * fit.slope_se * gain(fit);
    return inverted_rate(1 + fit.slope * gain(fit), error, fit.rows * unbroken_share, legs);
  }

  const lagged_sums* sums;
  leg_values weights{};
  spread_sums spread;
  double unbroken_share = 1;
};

/// Fills in the score and the lags. Returns the spread's own fit at those lags, unless some regression is singular.
std::optional<dickey_fuller_fit> score_legs(const hedged_window& window, lagged_sums::totals totals, std::size_t legs,
                                            two_way_estimate& result) noexcept {
  leg_values statistics{};
  dickey_fuller_fit forward;
  for (std::size_t leg = 0; leg < legs; ++leg) {
    const spread_sums residual =
        legs == 1 ? window.spread : window.sums->spread(totals, leg_weights(totals, legs).residual(leg));
    const lag_order order = choose_lags(residual);
    forward = fit_dickey_fuller(residual, order.lags);
    const dickey_fuller_fit backward = fit_dickey_fuller(residual, order.lags, time_direction::backward);
    if (!std::isfinite(forward.t() + backward.t())) return std::nullopt;
    statistics[leg] = std::max(forward.t(), backward.t());
    result.lags = std::max(result.lags, order.lags);
    result.needs_lags = result.needs_lags || order.needed;
  }
  std::ranges::sort(std::span{statistics}.first(legs));
  result.dispersion = window.sums->dispersion(window.weights);
  result.error_inflation = std::pow(result.dispersion, dispersion_power);
  result.score = statistics[legs / 2] / result.error_inflation;
  if (!std::isfinite(result.score)) return std::nullopt;
  return legs == 1 ? forward : fit_dickey_fuller(window.spread, result.lags);
}

/// The intervals widen as the score nears the verdict's threshold, where a window reverts partly by luck.
void report_equilibrium(const hedged_window& window, const dickey_fuller_fit& fit, const leg_weights& levels,
                        std::size_t legs, two_way_estimate& result) noexcept {
  constexpr double threshold_squared = 6.25;
  constexpr double threshold_for_weights = 5;
  constexpr double most_widening = 10;
  const auto widened_deviation = [&](double threshold) {
    const double widening = 1 / std::max(1 / most_widening, 1 - threshold / (result.score * result.score));
    return widening * fit.residual_deviation / std::abs(fit.slope);
  };
  const double offset = window.spread.step_total / fit.rows / -(fit.slope * window.gain(fit));
  result.mean =
      quantity::symmetric(window.spread.mean + offset, widened_deviation(threshold_squared) / std::sqrt(fit.rows));
  for (std::size_t leg = 1; leg < legs; ++leg)
    result.weight_margins[leg] =
        z_95 * widened_deviation(threshold_for_weights) / std::sqrt(levels.scatter(levels.residual(leg, 1)));
}

}  // namespace

two_way_test::two_way_test(const window_options& options) : legs_(options.dimension), bars_(options.bars) {
  if (legs_ < 1 || legs_ > most_tested_legs) throw std::invalid_argument("the two-way test takes 1 to 8 legs");
  // The newest sample waits in the filter.
  for (std::size_t points = checked(options, min_bars).window - 1; points >= sample_ring::shortest_window;
       points /= samples_per_mean)
    rungs_.push_back({lagged_sums(points, legs_)});
}

void two_way_test::push(std::span<double> values, sample_marks marks) noexcept {
  for (rung& each : rungs_) {
    each.sums.push(values, marks);
    for (std::size_t leg = 0; leg < values.size(); ++leg) each.pending[leg] += values[leg] / samples_per_mean;
    const std::uint64_t head = each.sums.ring().head();
    if (head % samples_per_mean != 0) return;
    // The step from one mean to the next spans the samples of both.
    const std::uint64_t spanned = std::min<std::uint64_t>(2 * samples_per_mean, head) - 1;
    marks = {.after_break = *each.sums.ring().runs(head - 1) < spanned};
    for (std::size_t leg = 0; leg < values.size(); ++leg) values[leg] = std::exchange(each.pending[leg], 0);
  }
}

bool two_way_test::clean_block(const sample_ring& ring, std::span<double> values) noexcept {
  for (sample_marks marks; filter_.next(ring, values, marks);) {
    push(values, marks);
    if (cleaned().head() % block_size == 0) return true;
  }
  return false;
}

bool two_way_test::advance_block(const sample_ring& ring) noexcept {
  // One leg has a copy of the code to itself, with no loops over legs.
  const auto clean_one_leg = [&]() __attribute__((flatten)) {
    double value = 0;
    return clean_block(ring, {&value, 1});
  };
  leg_values values;
  if (!(legs_ == 1 ? clean_one_leg() : clean_block(ring, std::span{values}.first(legs_)))) return false;
  for (rung& each : rungs_) each.sums.advance();
  return true;
}

void two_way_test::advance(const sample_ring& ring) noexcept {
  while (advance_block(ring)) {
  }
}

void two_way_test::restart(const sample_ring& ring) noexcept {
  origin_ = ring.first();
  filter_ = spike_filter(origin_);
  for (rung& each : rungs_) {
    each.sums.clear();
    each.pending = {};
  }
}

void two_way_test::rebuild(const sample_ring& ring) noexcept {
  restart(ring);
  advance(ring);
}

two_way_estimate two_way_test::solve(const sample_ring& ring) const noexcept {
  if (legs_ == 1) {  // clearing the room for eight legs would take longer than the solve
    std::array<lagged_sums::products, 1> totals;
    return solve_with(ring, totals);
  }
  std::array<lagged_sums::products, most_tested_legs * most_tested_legs> totals;
  return solve_with(ring, totals);
}

/// The score is the higher of two statistics, over a factor of at least 1. So either bounds it, if that is negative.
double two_way_test::least_p_value(const sample_ring& ring) const noexcept {
  if (ring.size() < min_samples || ring.assess().status != status::ok) return 1;
  std::array<lagged_sums::products, 1> totals;
  hedged_window window(rungs_.front().sums, totals, 1);
  for (std::size_t next = 1; next < rungs_.size() && window.wants_coarsening(bars_); ++next)
    window = hedged_window(rungs_[next].sums, totals, 1);
  const double forward = fit_dickey_fuller(window.spread, choose_lags(window.spread).lags).t();
  constexpr double rounding = 1e-9;
  return std::isfinite(forward) ? two_way_p_value(std::min(forward, 0.0) - rounding, 1) : 0;
}

two_way_estimate two_way_test::solve_with(const sample_ring& ring, lagged_sums::totals totals) const noexcept {
  constexpr double significance = 0.05;
  constexpr double most_momentum = 0.75;  // steps that repeat more of the earlier ones trace a smooth curve
  two_way_estimate result;
  static_cast<outcome&>(result) = ring.assess(min_bars);
  if (result.status != status::ok) return result;

  // Lags and coarsening both cost the rate precision, so it has neither unless the steps call for them.
  hedged_window window(rungs_.front().sums, totals, legs_);
  const hedged_window finest = window;
  for (std::size_t next = 1; next < rungs_.size() && window.wants_coarsening(bars_); ++next) {
    window = hedged_window(rungs_[next].sums, totals, legs_);
    result.block *= samples_per_mean;
  }
  result.weights = window.weights;
  const std::optional<dickey_fuller_fit> fit = score_legs(window, totals, legs_, result);
  if (!fit) {
    result.status = status::unresolved;
    return result;
  }
  if (result.block > 1) result.needs_lags = choose_lags(finest.spread).needed;
  if (ring.size() >= min_samples) result.p_value = two_way_p_value(result.score, legs_);
  const bool rejects = result.p_value.value_or(1) < significance;

  if (!result.needs_lags) result.rate = finest.rate(fit_dickey_fuller(finest.spread, 0), result.error_inflation, legs_);
  if (result.needs_lags || (rejects && result.rate && result.rate->value <= 0)) {
    result.rate = window.rate(*fit, result.error_inflation, legs_);
    if (result.rate) result.rate = per_time(*result.rate, static_cast<double>(result.block));
  }
  if (!result.p_value) return result;
  result.flags.set(flag::smooth, rejects && fit->lag_total > most_momentum);
  const bool reverts =
      rejects && !result.flags.has(flag::smooth) && fit->slope < 0 && (!result.rate || result.rate->value > 0);
  result.verdict = reverts ? verdict::reverting : verdict::no_evidence;
  if (reverts) report_equilibrium(window, *fit, leg_weights(totals, legs_), legs_, result);
  return result;
}

void two_way_test::exchange_state(state_archive& archive) {
  archive(filter_, origin_);
  for (rung& each : rungs_) archive(each.sums, each.pending);
}

}  // namespace tickfit
