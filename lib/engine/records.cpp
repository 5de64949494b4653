#include "tickfit/engine/records.hpp"

#include "tickfit/engine/sample_times.hpp"

#include <algorithm>

namespace tickfit {
namespace {

std::vector<curve> curves_of(const estimate& fitted, bool with_grids) {
  struct copier final : curve_sink {
    void begin_curve(std::string_view name) override { curves.push_back({name, {}}); }
    void column(std::string_view name, std::span<const double> values) override {
      curves.back().columns.push_back({name, {values.begin(), values.end()}});
    }
    std::vector<curve> curves;
  } copy;
  fitted.write_curves(copy);
  if (with_grids) fitted.write_grids(copy);
  return std::move(copy.curves);
}

}  // namespace

solve_record::solve_record(const solve_result& solve, bool with_curves)
    : solve_result(solve), info_(solve.info->shared_from_this()),
      estimates_(solve.estimates.begin(), solve.estimates.end()),
      numbers_(solve.hedge.ratios.begin(), solve.hedge.ratios.end()) {
  std::size_t parameter_count = 0;
  for (const estimate& each : estimates_) parameter_count += each.parameters.size();
  parameters_.reserve(parameter_count);
  for (estimate& each : estimates_) {
    if (with_curves) each.curves = curves_.emplace_back(curves_of(each, false));
    parameters_.insert(parameters_.end(), each.parameters.begin(), each.parameters.end());
    each.parameters = std::span{parameters_}.last(each.parameters.size());
    each.solver = nullptr;
    each.ring = nullptr;
  }
  estimates = estimates_;
  numbers_.insert(numbers_.end(), solve.hedge.margins.begin(), solve.hedge.margins.end());
  numbers_.insert(numbers_.end(), solve.last_of_legs.begin(), solve.last_of_legs.end());
  hedge.ratios = std::span{numbers_}.first(hedge.ratios.size());
  hedge.margins = std::span{numbers_}.subspan(hedge.ratios.size(), hedge.margins.size());
  last_of_legs = std::span{numbers_}.last(last_of_legs.size());
  times = nullptr;
  volatility = nullptr;
  holding = nullptr;
  ring = nullptr;
}

alert_record::alert_record(const alert& change)
    : alert(change), series_(change.series), symbol_(change.symbol),
      rule_(change.rule != nullptr ? *change.rule : alert_rule{}) {
  series = series_;
  symbol = symbol_;
  if (rule != nullptr) rule = &rule_;
}

series_view::series_view(const solve_result& solve) : samples(std::max<std::size_t>(1, solve.legs.size())) {
  const sample_ring& ring = *solve.ring;
  window_size = ring.size();
  std::uint64_t previous = 0;
  const bool has_samples = solve.last || !solve.legs.empty();
  for (const auto& [number, time] : has_samples ? solve.times->list(ring) : std::vector<sample_times::entry>{}) {
    const std::uint64_t index = number - (solve.samples - ring.head());
    if (!times.empty() && *ring.runs(index) < index - previous) after_breaks.push_back(times.size());
    if (times.size() == 1) stride = index - previous;
    previous = index;
    times.push_back(time);
    for (std::size_t c = 0; c < samples.size(); ++c) samples[c].push_back(*ring.values(index, c));
  }
  for (const estimate& each : solve.estimates) curves.push_back(curves_of(each, true));
}

}  // namespace tickfit
