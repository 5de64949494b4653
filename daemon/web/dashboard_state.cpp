#include "daemon/web/dashboard_state.hpp"

namespace tickfit {
namespace {

/// The series share one budget. Their shares change in steps, since each fall costs a pass over all of them.
history_limits dashboard_limits(std::size_t series) {
  constexpr std::size_t all_bytes = std::size_t{96} << 20U;
  constexpr std::size_t step = 512;
  return {.solves = 600, .bytes = all_bytes / ((series / step + 1) * step), .windows = 2};
}

}  // namespace

void dashboard_state::take(const result& made, timestamp now) {
  if (made.mark) take_mark(made, now);
  if (made.solve && made.solve != latest_.find(made.series->index)) add_to_history(*made.solve, now);
  latest_.take(made);
  if (const auto of = made.alert ? latest_.find(made.alert->series) : nullptr)
    series_.at(of->series_index).history.add(*made.alert, dashboard_limits(series_.size()));
  if (const auto solve = made.alert ? latest_.find(made.alert->series) : made.solve) mark_changed(solve->series_index);
  if (made.what != result::kind::retirement) return;
  series_.erase(made.series->index);
  if (!latest_.find(made.series->name)) gone_.push_back(made.series->name);
}

void dashboard_state::add_to_history(const solve_record& solve, timestamp now) {
  past& series = series_[solve.series_index];
  const history_limits limits = dashboard_limits(series_.size());
  if (limits.bytes < history_bytes_) {
    for (auto& [index, each] : series_) each.history.shrink(limits);
  }
  history_bytes_ = limits.bytes;
  series.history.add(solve, limits);
  series.received = now;
}

void dashboard_state::take_mark(const result& made, timestamp now) {
  if (!latest_.find(made.series->index)) return;
  past& series = series_.at(made.series->index);
  series.present = made.mark;
  series.received = std::max(series.received, now);
  mark_changed(made.series->index);
}

void dashboard_state::mark_changed(std::size_t index) {
  past& series = series_.at(index);
  if (!series.changed) changed_.push_back(index);
  series.changed = true;
}

std::string dashboard_state::page(std::size_t series_index, const series_view& view) const {
  std::string out;
  json_writer json(out);
  if (const auto solve = latest_.find(series_index)) {
    const past& series = series_.at(series_index);
    write_page(json, {solve.get(), &latest_, series.received, series.present.get()}, series.history, view);
  }
  return out;
}

void dashboard_state::write_row_of(json_writer& json, std::size_t index) const {
  const auto solve = latest_.find(index);
  if (!solve || latest_.find(solve->series) != solve) return;
  const past& series = series_.at(index);
  write_row(json, {solve.get(), &latest_, series.received, series.present.get()});
}

void dashboard_state::write_rows(json_writer& json) const {
  json.key("rows").array(latest_.indexes(), [&](const auto& named) { write_row_of(json, named.second); });
}

void dashboard_state::write_changes(json_writer& json) const {
  json.key("gone").values(gone_);
  json.key("rows").array(changed_, [&](std::size_t index) { write_row_of(json, index); });
}

void dashboard_state::forget_changes() noexcept {
  for (const std::size_t index : changed_) {
    if (const auto found = series_.find(index); found != series_.end()) found->second.changed = false;
  }
  changed_.clear();
  gone_.clear();
}

}  // namespace tickfit
