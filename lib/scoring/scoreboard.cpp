#include "tickfit/scoring/scoreboard.hpp"

namespace tickfit {
namespace {

constexpr by_level normal_quantiles{-2.3263478740408408, -1.6448536269514722, 0, 1.6448536269514722,
                                    2.3263478740408408};

/// A tie, as on a price grid, does not breach an outer quantile.
double counts_as_below(double change, double quantile, double level) noexcept {
  if (change != quantile) return change < quantile ? 1 : 0;
  return level < 0.5 ? 0 : level > 0.5 ? 1 : 0.5;
}

double pinball_loss(double change, double quantile, double level) noexcept {
  return (change - quantile) * (change < quantile ? level - 1 : level);
}

}  // namespace

void forecast_record::judge(const forecast& past, timestamp start) {
  const auto elapsed = static_cast<std::uint64_t>(past.made.time_since_epoch().count()) -
                       static_cast<std::uint64_t>(start.time_since_epoch().count());
  horizon.step = past.step;
  for (std::size_t i = 0; i < bands.size(); ++i) {
    const std::optional<change_band>& band = past.bands[i];
    if (!band) continue;
    breach_count& count = bands[i][static_cast<std::size_t>(past.part)];
    ++count.forecasts;
    count.breaches += std::uint64_t{past.change < band->low || past.change > band->high};
  }
  if (const std::optional<by_level>& quantiles = past.quantiles) {
    double loss = 0;
    double baseline_loss = 0;
    for (std::size_t i = 0; i < scored_levels.size(); ++i) {
      const double baseline = normal_quantiles[i] * std::sqrt(past.step_variance);
      loss += pinball_loss(past.change, (*quantiles)[i], scored_levels[i]);
      baseline_loss += pinball_loss(past.change, baseline, scored_levels[i]);
      below[i] += counts_as_below(past.change, (*quantiles)[i], scored_levels[i]);
      baseline_below[i] += counts_as_below(past.change, baseline, scored_levels[i]);
    }
    pinball.add(elapsed, loss, baseline_loss);
  }
  if (!past.variance && !past.expected_change) return;
  horizon.steps = past.steps;
  const double square = past.change * past.change;
  const double baseline = past.step_variance * static_cast<double>(past.steps);
  if (const double variance = past.variance.value_or(0); variance > 0 && baseline > 0)
    volatility.add(elapsed, square / variance - square / baseline + std::log(variance / baseline), 1);
  if (const std::optional<double> expected = past.expected_change) {
    reversion.add(elapsed, (past.change - *expected) * (past.change - *expected), square);
    if (*expected != 0) slope.add(elapsed, past.change * *expected, *expected * *expected);
  }
}

std::optional<forecaster> scoreboard::make_forecaster(const series_info& series) const {
  if (series.dimension() > 1) return std::nullopt;
  return forecaster(horizon_(*series.settings), series_.size() > 1);
}

void scoreboard::take(std::size_t variant, const std::string& series, timestamp time, std::span<const forecast> due) {
  auto found = series_[variant].find(series);
  if (found == series_[variant].end()) {
    found = series_[variant].emplace(series, scored_series{time}).first;
    unstarted_.push_back(&*found);
  }
  scored_series& scored = found->second;
  for (const forecast& past : due) {
    if (!scored.start) scored.held.push_back(past);
    if (scored.start && past.made >= *scored.start) scored.record.judge(past, *scored.start);
  }
}

std::optional<timestamp> scoreboard::common_start(const std::string& series) const {
  timestamp start = timestamp::min();
  for (const auto& of_variant : series_) {
    const auto found = of_variant.find(series);
    if (found == of_variant.end()) return std::nullopt;
    start = std::max(start, found->second.ready);
  }
  return start;
}

void scoreboard::align() {
  for (auto* const entry : unstarted_) {
    scored_series& scored = entry->second;
    const std::optional<timestamp> start = common_start(entry->first);
    scored.start = start;
    for (const forecast& past : scored.held) {
      if (start && past.made >= *start) scored.record.judge(past, *start);
    }
    scored.held = std::vector<forecast>();
  }
  std::erase_if(unstarted_, [](const auto* entry) { return entry->second.start.has_value(); });
}

std::vector<forecast_records> scoreboard::records() const {
  std::vector<forecast_records> all(series_.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const auto& [name, scored] : series_[i]) all[i].emplace(name, scored.record);
  }
  return all;
}

}  // namespace tickfit
