#include "adapters/backtest/forecast_judge.hpp"

#include "tickfit/engine/settings.hpp"

#include <utility>

namespace tickfit {
namespace {

constexpr by_level normal_quantiles{-2.3263478740408408, -1.6448536269514722, 0, 1.6448536269514722,
                                    2.3263478740408408};
constexpr auto quantile_names = std::to_array<std::string_view>({"q01", "q05", "q50", "q95", "q99"});

double recent_step_variance(const sample_ring& ring) noexcept {
  constexpr std::size_t lanes = 4;  // separate sums, which need not wait for each other
  std::array<double, lanes> squares{};
  std::size_t steps = 0;
  for (std::uint64_t first = ring.head() - min_samples + 1; first < ring.head(); first += block_size) {
    const double* const before = ring.values(first - 1);
    const std::uint16_t* const runs = ring.runs(first);
    const std::size_t count = std::min<std::uint64_t>(block_size, ring.head() - first);
    for (std::size_t i = 0; i < count; ++i) {
      const double step = runs[i] > 0 ? before[i + 1] - before[i] : 0;
      squares[i % lanes] += step * step;
      steps += std::size_t{runs[i] > 0};
    }
  }
  return (squares[0] + squares[1] + squares[2] + squares[3]) / static_cast<double>(std::max<std::size_t>(steps, 1));
}

/// Empty if a break lies between, or the sample has left the window.
std::optional<double> change_to(const sample_ring& ring, std::uint64_t origin, std::size_t steps, double level) {
  if (origin + steps < ring.first() || *ring.runs(origin + steps) < steps) return std::nullopt;
  return *ring.values(origin + steps) - level;
}

/// A tie, as on a price grid, does not breach an outer quantile.
double counts_as_below(double change, double quantile, double level) noexcept {
  if (change != quantile) return change < quantile ? 1 : 0;
  return level < 0.5 ? 0 : level > 0.5 ? 1 : 0.5;
}

double pinball_loss(double change, double quantile, double level) noexcept {
  return (change - quantile) * (change < quantile ? level - 1 : level);
}

bool declares(const estimate& result, std::string_view name) {
  return std::ranges::count(result.declared, name, &parameter_declaration::name) > 0;
}

}  // namespace

void forecast_judge::see(const solve_result& solve, std::size_t horizon) {
  const estimate& first = solve.estimates.front();
  if (first.flags.has(flag::restored)) forget_forecasts();
  const sample_ring& ring = *first.ring;
  const auto settle = [&](auto past, std::size_t steps, auto& held) {
    const std::optional<double> change = change_to(ring, past.origin, steps, past.level);
    past.change = change.value_or(0);
    if (change && !start_) held.push_back(past);
    if (change && start_ && past.made >= *start_) judge(past);
  };
  if (next_ && next_->origin + 1 < ring.head()) settle(*next_, 1, held_next_);
  next_.reset();
  for (; !horizons_.empty() && horizons_.front().origin + horizons_.front().steps < ring.head(); horizons_.pop_front())
    settle(horizons_.front(), horizons_.front().steps, held_horizons_);
  if (ring.size() >= min_samples && !first.flags.has(flag::closing)) foretell(solve, horizon);
}

void forecast_judge::foretell(const solve_result& solve, std::size_t horizon) {
  const sample_ring& ring = *solve.estimates.front().ring;
  const forecast basis{solve.time, ring.head() - 1, ring.newest(), recent_step_variance(ring)};
  const double span = static_cast<double>(horizon) * solve.settings->step_length();
  of_horizon ahead{basis, horizon, {}, {}};
  for (const estimate& result : solve.estimates) {
    if (result.fit->name == "transition") {
      of_next next{basis, {}};
      std::ranges::transform(quantile_names, next.quantiles.begin(), [&](std::string_view name) {
        return result[name].value_or(quantity{NAN}).value - basis.level;
      });
      if (std::ranges::all_of(next.quantiles, usable)) next_ = next;
    }
    if (const parameter volatility = result["realized_vol"]; volatility && !ahead.variance)
      ahead.variance = volatility->value * volatility->value * span;
    if (ahead.expected_change || !declares(result, "half_life") || !declares(result, "mean")) continue;
    const parameter kappa = result["kappa"];
    const parameter mean = result["mean"];
    const bool reverts = result["half_life"] && kappa && mean;
    ahead.expected_change = reverts ? (basis.level - mean->value) * std::expm1(-kappa->value * span) : 0;
  }
  if (ahead.variance || ahead.expected_change) horizons_.push_back(ahead);
}

void forecast_judge::judge(const of_next& past) {
  double loss = 0;
  double baseline_loss = 0;
  for (std::size_t i = 0; i < scored_levels.size(); ++i) {
    const double baseline = normal_quantiles[i] * std::sqrt(past.step_variance);
    loss += pinball_loss(past.change, past.quantiles[i], scored_levels[i]);
    baseline_loss += pinball_loss(past.change, baseline, scored_levels[i]);
    record_.below[i] += counts_as_below(past.change, past.quantiles[i], scored_levels[i]);
    record_.baseline_below[i] += counts_as_below(past.change, baseline, scored_levels[i]);
  }
  record_.pinball.add(loss, baseline_loss);
}

void forecast_judge::judge(const of_horizon& past) {
  const double square = past.change * past.change;
  const double baseline = past.step_variance * static_cast<double>(past.steps);
  if (const double variance = past.variance.value_or(0); variance > 0 && baseline > 0)
    record_.volatility.add(square / variance - square / baseline + std::log(variance / baseline), 1);
  if (const std::optional<double> expected = past.expected_change) {
    record_.reversion.add((past.change - *expected) * (past.change - *expected), square);
    if (*expected != 0) record_.slope.add(past.change * *expected, *expected * *expected);
  }
}

void forecast_judge::forget_forecasts() noexcept {
  next_.reset();
  horizons_.clear();
}

void forecast_judge::begin(timestamp start) {
  start_ = start;
  const auto release = [&](auto& held) {
    for (const auto& past : std::exchange(held, {})) {
      if (past.made >= start) judge(past);
    }
  };
  release(held_next_);
  release(held_horizons_);
}

void forecast_judge::drop_held() noexcept {
  held_next_.clear();
  held_horizons_.clear();
}

}  // namespace tickfit
