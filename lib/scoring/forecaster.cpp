#include "tickfit/scoring/forecaster.hpp"

#include "tickfit/volatility/volatility_forecaster.hpp"

#include <utility>

namespace tickfit {
namespace {

constexpr auto quantile_names = std::to_array<std::string_view>({"q01", "q05", "q50", "q95", "q99"});

double recent_step_variance(const sample_ring& ring) noexcept {
  constexpr std::size_t partial_sums = 4;  // separate sums, which need not wait for each other
  std::array<double, partial_sums> squares{};
  std::size_t steps = 0;
  for (std::uint64_t first = ring.head() - min_samples + 1; first < ring.head(); first += block_size) {
    const double* const before = ring.values(first - 1);
    const std::uint16_t* const runs = ring.runs(first);
    const std::size_t count = std::min<std::uint64_t>(block_size, ring.head() - first);
    for (std::size_t i = 0; i < count; ++i) {
      const double step = runs[i] > 0 ? before[i + 1] - before[i] : 0;
      squares[i % partial_sums] += step * step;
      steps += std::size_t{runs[i] > 0};
    }
  }
  return (squares[0] + squares[1] + squares[2] + squares[3]) / static_cast<double>(std::max<std::size_t>(steps, 1));
}

/// The same from changes over `stride` steps, as a series with that longer step would measure it.
double recent_step_variance(const sample_ring& ring, std::size_t stride) noexcept {
  double squares = 0;
  std::size_t steps = 0;
  for (std::size_t i = 0; i < std::min(min_samples - 1, (ring.size() - 1) / stride); ++i) {
    const std::uint64_t end = ring.head() - 1 - i * stride;
    if (*ring.runs(end) < stride) continue;
    squares += std::pow(*ring.values(end) - *ring.values(end - stride), 2);
    steps += stride;
  }
  return squares / static_cast<double>(std::max<std::size_t>(steps, 1));
}

/// Adds it to `due`, unless a break lies between or the sample has left the window. Bands reach over a night.
void add_outcome(forecast past, const sample_ring& ring, std::vector<forecast>& due) {
  const std::uint64_t target = past.origin + past.steps;
  if (target < ring.first()) return;
  if (*ring.runs(target) < past.steps) {
    const bool has_band = std::ranges::any_of(past.bands, &std::optional<change_band>::has_value);
    if (!has_band || !ring.marks(target).after_night) return;
    past.part = day_part::overnight;
    past.quantiles.reset();
  }
  past.change = *ring.values(target) - past.level;
  due.push_back(past);
}

/// What a squared volatility is multiplied by to give the variance of a change over `span`.
double span_left_by_reversion(const estimate& result, double span) {
  const parameter kappa = result["kappa"];
  return result["half_life"] && kappa && kappa->value > 0 ? -std::expm1(-kappa->value * span) / kappa->value : span;
}

day_part part_of_next_step(const trading_rhythm& rhythm) {
  constexpr duration hour = std::chrono::hours{1};
  const std::optional<duration> since = rhythm.since_night();
  const std::optional<duration> left = rhythm.until_night();
  if (since && *since < hour) return day_part::opening_hour;
  return left && *left <= hour ? day_part::closing_hour : day_part::middle;
}

/// The fit that forecasts volatility, if its returns can be turned into changes of the samples.
const estimate* risk_estimate(const solve_result& solve) {
  const std::optional<std::size_t> place = best_for(role::risk, solve.info->fits);
  const bool is_level = solve.settings->transform == transform::level || solve.settings->transform == transform::log;
  return place && is_level && solve.volatility != nullptr ? &solve.estimates[*place] : nullptr;
}

bool has_log_returns_of_levels(const solve_result& solve) {
  return solve.volatility->is_relative() && solve.settings->transform == transform::level;
}

bool declares(const estimate& result, std::string_view name) {
  return std::ranges::count(result.declared, name, &parameter_declaration::name) > 0;
}

}  // namespace

std::optional<std::vector<forecast>> forecaster::see(const solve_result& solve) {
  const sample_ring& ring = *solve.holding;
  ready_ = ready_ || ring.size() == ring.window();
  if (!ready_) return std::nullopt;
  if (solve.adjustments != adjustments_) {  // The forecasts in hand are in the prices from before a split.
    of_next_.reset();
    of_horizon_.clear();
    adjustments_ = solve.adjustments;
  }
  const auto has_come = [&ring](const forecast& past) { return past.origin + past.steps < ring.head(); };
  std::vector<forecast> due;
  if (of_next_ && has_come(*of_next_)) add_outcome(*of_next_, ring, due);
  of_next_.reset();
  while (!of_horizon_.empty() && has_come(of_horizon_.front())) {
    add_outcome(of_horizon_.front(), ring, due);
    of_horizon_.pop_front();
  }
  if (ring.size() >= min_samples && !solve.has(flag::closing)) foretell(solve);
  return due;
}

void forecaster::foretell_next(const solve_result& solve, forecast next) {
  const auto value_of = [](const parameter& number) { return number.value_or(quantity{NAN}).value; };
  const double last = solve.last.value_or(next.level);
  auto& [of_risk, of_forecast] = next.bands;
  if (const std::optional<std::size_t> place = best_for(role::forecast, solve.info->fits)) {
    by_level quantiles;
    std::ranges::transform(quantile_names, quantiles.begin(),
                           [&](std::string_view name) { return value_of(solve.estimates[*place][name]) - last; });
    if (std::ranges::all_of(quantiles, usable)) {
      next.quantiles = quantiles;
      of_forecast = change_band{quantiles.front(), quantiles.back()};
    }
  }
  const estimate* const risk = risk_estimate(solve);
  if (risk != nullptr && risk->status == status::ok && solve.volatility->options().horizon.is_one_step()) {
    const auto change = [&](std::string_view name) {
      const double move = value_of((*risk)[name]);
      return has_log_returns_of_levels(solve) ? next.level * std::expm1(move) : move;
    };
    of_risk = change_band{change("q01"), change("q99")};
  }
  if (solve.volatility != nullptr) next.part = part_of_next_step(solve.volatility->rhythm());
  if (of_risk || of_forecast) of_next_ = next;
}

void forecaster::foretell(const solve_result& solve) {
  const sample_ring& ring = *solve.holding;
  forecast basis{solve.time, ring.head() - 1, ring.newest(), recent_step_variance(ring)};
  basis.step = solve.settings->step.value_or(duration::zero());
  const double span = static_cast<double>(plan_.horizon) * solve.settings->step_length();
  forecast ahead = basis;
  ahead.steps = plan_.horizon;
  if (plan_.baseline_step > 1) ahead.step_variance = recent_step_variance(ring, plan_.baseline_step);
  foretell_next(solve, basis);
  if (const estimate* const risk = risk_estimate(solve); risk != nullptr && risk->status == status::ok) {
    const double unit = has_log_returns_of_levels(solve) ? basis.level : 1;
    ahead.variance = unit * unit * solve.volatility->variance(static_cast<double>(plan_.horizon));
  }
  for (const estimate& result : solve.estimates) {
    if (const parameter volatility = result["realized_vol"]; volatility && !ahead.variance)
      ahead.variance = volatility->value * volatility->value * span_left_by_reversion(result, span);
    if (ahead.expected_change || !declares(result, "half_life") || !declares(result, "mean")) continue;
    const parameter kappa = result["kappa"];
    const parameter mean = result["mean"];
    const bool reverts = result["half_life"] && kappa && mean;
    ahead.expected_change =
        reverts ? (solve.last.value_or(basis.level) - mean->value) * std::expm1(-kappa->value * span) : 0;
  }
  if (ahead.steps > sample_ring::longest_run) return;  // It could not be told whether a break lies between.
  if (ahead.variance || ahead.expected_change) of_horizon_.push_back(ahead);
}

}  // namespace tickfit
