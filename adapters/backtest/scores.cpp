#include "adapters/backtest/scores.hpp"

namespace tickfit {
namespace {

std::size_t horizon_of(const setting* given, const series_settings& settings) {
  constexpr std::size_t on_ticks = 64;
  constexpr std::size_t on_bars = 10;
  if (given != nullptr) return keys().horizon.read(*given, settings.step);
  return settings.bars ? on_bars : on_ticks;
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

class scoreboard::variant_sink final : public estimate_sink {
public:
  struct scored_series {
    forecast_judge judge;
    std::optional<timestamp> ready;
    std::size_t horizon = 0;
  };

  variant_sink(const setting* horizon, bool needs_full_window)
      : horizon_(horizon != nullptr ? std::optional{*horizon} : std::nullopt), needs_full_window_(needs_full_window) {}

  void take(const solve_result& solve) override {
    if (!solve.legs.empty()) return;
    auto found = series.find(solve.series);
    if (found == series.end()) found = series.emplace(solve.series, scored_series{}).first;
    scored_series& scored = found->second;
    if (scored.horizon == 0) scored.horizon = horizon_of(horizon_ ? &*horizon_ : nullptr, *solve.settings);
    const sample_ring& ring = *solve.estimates.front().ring;
    if (!scored.ready && (!needs_full_window_ || ring.size() == ring.window())) {
      scored.ready = solve.time;
      waiting.push_back(found->first);
    }
    if (scored.ready) scored.judge.see(solve, scored.horizon);
  }

  void retired(std::string_view name, std::size_t /*index*/) override {
    if (const auto found = series.find(name); found != series.end()) {
      found->second.judge.forget_forecasts();
      found->second.horizon = 0;
    }
  }

  std::map<std::string, scored_series, std::less<>> series;
  std::vector<std::string> waiting;  // ready here, but not yet known to be in all variants

private:
  std::optional<setting> horizon_;
  bool needs_full_window_;
};

scoreboard::scoreboard(std::span<const variant> variants, const setting_list& given) : variants_(variants) {
  for (const variant& each : variants) {
    static_cast<void>(horizon_of(given.find(keys().horizon), each.settings.defaults));
    sinks_.push_back(std::make_unique<variant_sink>(given.find(keys().horizon), variants.size() > 1));
  }
}

scoreboard::~scoreboard() = default;

estimate_sink& scoreboard::sink(std::size_t variant) {
  return *sinks_[variant];
}

void scoreboard::settle() {
  const auto common_start = [this](const std::string& name) -> std::optional<timestamp> {
    timestamp start = timestamp::min();
    for (const auto& sink : sinks_) {
      const auto found = sink->series.find(name);
      const std::optional<timestamp> ready = found != sink->series.end() ? found->second.ready : std::nullopt;
      if (!ready) return std::nullopt;
      start = std::max(start, *ready);
    }
    return start;
  };
  for (const auto& sink : sinks_) {
    std::erase_if(sink->waiting, [&](const std::string& name) {
      forecast_judge& judge = sink->series[name].judge;
      const std::optional<timestamp> start = common_start(name);
      start ? judge.begin(*start) : judge.drop_held();
      return start.has_value();
    });
  }
}

std::vector<forecast_records> scoreboard::records() const {
  std::vector<forecast_records> all(sinks_.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const auto& [name, scored] : sinks_[i]->series) all[i].emplace(name, scored.judge.record());
  }
  return all;
}

std::vector<score_row> rank_variants(std::span<const variant> variants, std::span<const forecast_records> records) {
  std::vector<score_row> rows;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    std::vector<const forecast_record*> of_variant;
    for (const auto& [name, record] : records[i]) of_variant.push_back(&record);
    rows.push_back(row_of(of_variant));
    rows.back().of = &variants[i];
  }
  std::ranges::sort(rows, {}, [](const score_row& row) { return std::pair{row.overall.value_or(INFINITY), row.of}; });
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].rank = i + 1;
  return rows;
}

}  // namespace tickfit
