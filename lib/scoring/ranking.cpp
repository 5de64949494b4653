#include "tickfit/scoring/scoreboard.hpp"

#include <set>

namespace tickfit {
namespace {

using score_sums = ratio_of_sums forecast_record::*;
using series_names = std::set<std::string>;
/// Series are taken to be independent.
using errors_by_series = std::map<std::string, batch_errors>;

struct loss_kind {
  std::string_view name;
  score_sums sums;
  parameter score_row::* result;
};

constexpr auto loss_kinds = std::to_array<loss_kind>({
    {"pinball", &forecast_record::pinball, &score_row::pinball},
    {"volatility", &forecast_record::volatility, &score_row::volatility},
    {"reversion", &forecast_record::reversion, &score_row::reversion},
});

struct uncertain_score {
  void add_errors(const errors_by_series& more, double factor) {
    for (const auto& [name, batches] : more) errors[name].add(batches, factor);
  }

  [[nodiscard]] quantity with_interval() const {
    double variance = 0;
    for (const auto& [name, batches] : errors) variance += batches.variance();
    return std::isfinite(variance) ? quantity::symmetric(value, std::sqrt(variance)) : quantity{value};
  }

  double value = 0;
  errors_by_series errors = {};
};

series_names series_with(const forecast_records& records, score_sums sums) {
  series_names names;
  for (const auto& [name, record] : records) {
    if ((record.*sums).known()) names.insert(name);
  }
  return names;
}

bool has_a_loss(const forecast_records& records) {
  return std::ranges::any_of(loss_kinds,
                             [&](const loss_kind& loss) { return !series_with(records, loss.sums).empty(); });
}

/// The series for which each of `rivals` has this loss, and looked equally far ahead.
series_names comparable_series(std::span<const forecast_records* const> rivals, score_sums sums) {
  if (rivals.empty()) return {};
  const auto reach = [sums](const forecast_record& record) {
    const auto steps = static_cast<duration::rep>(sums == &forecast_record::pinball ? 1 : record.horizon.steps);
    return std::pair{record.horizon.step * steps, record.horizon.step == duration::zero() ? steps : 0};
  };
  series_names names = series_with(*rivals.front(), sums);
  for (const forecast_records* const rival : rivals) {
    std::erase_if(names, [&](const std::string& name) {
      const auto found = rival->find(name);
      return found == rival->end() || !(found->second.*sums).known() ||
             reach(found->second) != reach(rivals.front()->at(name));
    });
  }
  return names;
}

/// The mean of the series' ratios, each weighted by its forecasts.
uncertain_score pooled(const forecast_records& records, const series_names& names, score_sums sums) {
  double forecasts = 0;
  for (const std::string& name : names) forecasts += static_cast<double>((records.at(name).*sums).count());
  uncertain_score mean;
  for (const std::string& name : names) {
    const ratio_of_sums& own = records.at(name).*sums;
    const double weight = static_cast<double>(own.count()) / forecasts;
    mean.value += weight * own.ratio();
    mean.errors[name].add(own.errors(), weight);
  }
  return mean;
}

quantity exponential_of(const quantity& logarithm) {
  constexpr double largest_log = 20;
  const double value = std::exp(std::clamp(logarithm.value, -largest_log, largest_log));
  return logarithm.se ? quantity::positive(value, std::min(*logarithm.se, largest_log)) : quantity{value};
}

using series_by_loss = std::array<series_names, loss_kinds.size()>;

/// Sets the losses and `overall`, and returns the errors of its logarithm.
errors_by_series set_losses(const forecast_records& records, const series_by_loss& comparable, score_row& row) {
  const auto shared = static_cast<double>(std::ssize(comparable) - std::ranges::count(comparable, series_names{}));
  uncertain_score log_overall;
  for (std::size_t i = 0; i < loss_kinds.size(); ++i) {
    const loss_kind& kind = loss_kinds[i];
    const series_names names = comparable[i].empty() ? series_with(records, kind.sums) : comparable[i];
    if (names.empty()) continue;
    const uncertain_score mean = pooled(records, names, kind.sums);
    const bool is_logarithm = kind.sums == &forecast_record::volatility;
    const quantity loss = is_logarithm ? exponential_of(mean.with_interval()) : mean.with_interval();
    row.*kind.result = loss;
    if (comparable[i].empty()) continue;
    row.losses.push_back(kind.name);
    log_overall.value += std::log(loss.value) / shared;
    log_overall.add_errors(mean.errors, 1 / (shared * (is_logarithm ? 1 : loss.value)));
  }
  if (shared > 0) row.overall = exponential_of(log_overall.with_interval());
  return log_overall.errors;
}

void set_calibration(const forecast_records& records, score_row& row) {
  double forecasts = 0;
  for (const auto& [name, record] : records) forecasts += static_cast<double>(record.pinball.count());
  by_level below{};
  for (const auto& [name, record] : records) {
    for (std::size_t i = 0; i < below.size() && forecasts > 0; ++i) {
      below[i] += record.below[i] / forecasts;
      row.baseline_below[i] += record.baseline_below[i] / forecasts;
    }
  }
  if (row.pinball) row.below = below;
}

void add_breaches(const breach_counts& more, breach_counts& total) {
  for (std::size_t band = 0; band < total.size(); ++band) {
    for (std::size_t part = 0; part < total[band].size(); ++part) {
      total[band][part].forecasts += more[band][part].forecasts;
      total[band][part].breaches += more[band][part].breaches;
    }
  }
}

void set_other_scores(const forecast_records& records, score_row& row) {
  if (const series_names names = series_with(records, &forecast_record::slope); !names.empty())
    row.reversion_slope = pooled(records, names, &forecast_record::slope).with_interval();
  set_calibration(records, row);
  std::set<score_horizon> horizons;
  for (const auto& [name, record] : records) {
    row.forecasts += std::max({record.pinball.count(), record.volatility.count(), record.reversion.count()});
    add_breaches(record.bands, row.bands);
    if (record.horizon.steps > 0) horizons.insert(record.horizon);
  }
  if (horizons.size() == 1) row.horizon = *horizons.begin();
}

}  // namespace

std::vector<score_row> rank_variants(std::span<const forecast_records> records) {
  std::vector<const forecast_records*> rivals;
  for (const forecast_records& each : records) {
    if (has_a_loss(each)) rivals.push_back(&each);
  }
  series_by_loss comparable;
  std::ranges::transform(loss_kinds, comparable.begin(),
                         [&](const loss_kind& loss) { return comparable_series(rivals, loss.sums); });

  std::vector<score_row> rows(records.size());
  std::vector<errors_by_series> log_errors(records.size());
  for (std::size_t i = 0; i < records.size(); ++i) {
    rows[i].variant = i;
    if (has_a_loss(records[i])) log_errors[i] = set_losses(records[i], comparable, rows[i]);
    set_other_scores(records[i], rows[i]);
  }
  const auto overall = [](const score_row& row) { return row.overall.value_or(quantity{INFINITY}).value; };
  std::ranges::sort(rows, {}, [&](const score_row& row) { return std::pair{overall(row), row.variant}; });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    score_row& row = rows[i];
    row.rank = i + 1;
    if (i == 0 || !row.overall) continue;
    uncertain_score difference{overall(row) - overall(rows.front())};
    difference.add_errors(log_errors[row.variant], overall(row));
    difference.add_errors(log_errors[rows.front().variant], -overall(rows.front()));
    row.behind = difference.with_interval();
  }
  return rows;
}

}  // namespace tickfit
