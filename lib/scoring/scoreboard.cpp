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

/// The mean of the series' ratios, each weighted by its forecasts; the series are taken to be independent.
parameter pooled(std::span<const forecast_record* const> records, ratio_of_sums forecast_record::* score) {
  double weights = 0;
  double sum = 0;
  double variance = 0;
  for (const forecast_record* const record : records) {
    const ratio_of_sums& sums = record->*score;
    if (!sums.known()) continue;
    const auto weight = static_cast<double>(sums.count());
    weights += weight;
    sum += weight * sums.ratio();
    variance += weight * weight * sums.variance();
  }
  return weights > 0 ? parameter{quantity::symmetric(sum / weights, std::sqrt(variance) / weights)} : std::nullopt;
}

score_row row_of(std::span<const forecast_record* const> records) {
  constexpr double largest_log = 20;
  score_row row{.pinball = pooled(records, &forecast_record::pinball),
                .reversion = pooled(records, &forecast_record::reversion),
                .reversion_slope = pooled(records, &forecast_record::slope)};
  if (const parameter excess = pooled(records, &forecast_record::volatility)) {
    row.volatility = quantity::positive(std::exp(std::clamp(excess->value, -largest_log, largest_log)),
                                        std::min(excess->se.value_or(0), largest_log));
  }
  double quantile_forecasts = 0;
  for (const forecast_record* const record : records) {
    row.forecasts += std::max({record->pinball.count(), record->volatility.count(), record->reversion.count()});
    quantile_forecasts += static_cast<double>(record->pinball.count());
  }
  by_level below{};
  for (const forecast_record* const record : records) {
    for (std::size_t i = 0; i < below.size() && quantile_forecasts > 0; ++i) {
      below[i] += record->below[i] / quantile_forecasts;
      row.baseline_below[i] += record->baseline_below[i] / quantile_forecasts;
    }
  }
  if (row.pinball) row.below = below;
  double product = 1;
  double losses = 0;
  for (const parameter& loss : {row.pinball, row.volatility, row.reversion}) {
    product *= loss ? loss->value : 1;
    losses += loss ? 1 : 0;
  }
  if (losses > 0) row.overall = std::pow(product, 1 / losses);
  return row;
}

}  // namespace

void forecast_record::judge(const forecast& past) {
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
    pinball.add(loss, baseline_loss);
    return;
  }
  const double square = past.change * past.change;
  const double baseline = past.step_variance * static_cast<double>(past.steps);
  if (const double variance = past.variance.value_or(0); variance > 0 && baseline > 0)
    volatility.add(square / variance - square / baseline + std::log(variance / baseline), 1);
  if (const std::optional<double> expected = past.expected_change) {
    reversion.add((past.change - *expected) * (past.change - *expected), square);
    if (*expected != 0) slope.add(past.change * *expected, *expected * *expected);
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
    if (scored.start && past.made >= *scored.start) scored.record.judge(past);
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
      if (start && past.made >= *start) scored.record.judge(past);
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

std::vector<score_row> rank_variants(std::span<const forecast_records> records) {
  std::vector<score_row> rows;
  for (std::size_t i = 0; i < records.size(); ++i) {
    std::vector<const forecast_record*> of_variant;
    for (const auto& [name, record] : records[i]) of_variant.push_back(&record);
    rows.push_back(row_of(of_variant));
    rows.back().variant = i;
  }
  std::ranges::sort(rows, {},
                    [](const score_row& row) { return std::pair{row.overall.value_or(INFINITY), row.variant}; });
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].rank = i + 1;
  return rows;
}

}  // namespace tickfit
