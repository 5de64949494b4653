#include "tickfit/engine/records.hpp"

#include "engine/window_outline.hpp"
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

/// The indexes are those of the ring.
sample_list samples_at(const solve_result& solve, std::span<const std::uint64_t> indexes) {
  const sample_ring& ring = *solve.ring;
  sample_list list;
  list.samples.resize(std::max<std::size_t>(1, solve.legs.size()));
  list.times.reserve(indexes.size());
  std::uint64_t previous = 0;
  for (const std::uint64_t index : indexes) {
    const std::uint64_t distance = std::min<std::uint64_t>(index - previous, sample_ring::longest_run);
    if (!list.times.empty() && *ring.runs(index) < distance) list.after_breaks.push_back(list.times.size());
    previous = index;
    list.times.push_back(solve.times->time_of(index + solve.samples - ring.head()));
    for (std::size_t c = 0; c < list.samples.size(); ++c) list.samples[c].push_back(*ring.values(index, c));
  }
  return list;
}

/// Where the ring has the samples whose times are known.
std::vector<std::uint64_t> listed_indexes(const solve_result& solve) {
  if (!solve.last && solve.legs.empty()) return {};
  const std::vector<sample_times::entry> listed = solve.times->list(*solve.ring);
  std::vector<std::uint64_t> indexes;
  indexes.reserve(listed.size());
  for (const sample_times::entry& each : listed) indexes.push_back(each.index - (solve.samples - solve.ring->head()));
  return indexes;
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

series_view::series_view(const solve_result& solve)
    : window_size(solve.ring->size()), times_are_exact(solve.times->is_exact()) {
  curves.reserve(solve.estimates.size());
  for (const estimate& each : solve.estimates) curves.push_back(curves_of(each, true));
  const std::vector<std::uint64_t> indexes = listed_indexes(solve);
  sample_list::operator=(samples_at(solve, indexes));
  if (indexes.empty()) return;
  const sample_ring& ring = *solve.ring;
  const std::uint64_t first = indexes.front();
  covered = ring.head() - first;
  if (indexes.size() > 1) stride = indexes[1] - first;
  if (indexes.size() < covered)
    outline = samples_at(solve, outline_of(ring, first, samples.size(), sample_times::most_listed / 2));

  const found_jumps found = find_jumps(ring, first, samples.size(), most_jumps);
  jumps_found = found.count;
  jumps.reserve(found.largest.size());
  for (const sample_jump& each : found.largest) {
    const timestamp time = solve.times->time_of(each.index + solve.samples - ring.head());
    jumps.push_back({time, each.coordinate, each.size, each.times_usual, each.undone});
  }
}

}  // namespace tickfit
