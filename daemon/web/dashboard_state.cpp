#include "daemon/web/dashboard_state.hpp"

namespace tickfit {

void dashboard_state::take(const result& made, timestamp now) {
  for (const latest_state::shared_alert& each : histories_.open(made, remembered_alerts)) {
    latest_.remember(each);
    has_resumed_alerts_ = true;
  }
  if (made.mark) take_mark(made, now);
  if (made.solve && made.solve != latest_.find(made.series->index)) {
    histories_.add(*made.solve);
    series_[made.series->index].received = now;
  }
  made.alert ? take_alert(made) : latest_.take(made);
  if (const auto solve = made.alert ? latest_.find(made.alert->series) : made.solve) mark_changed(solve->series_index);
  if (made.what != result::kind::retirement) return;
  series_.erase(made.series->index);
  if (latest_.find(made.series->name)) return;
  gone_.push_back(made.series->name);
  histories_.retire(made.series->name);
}

/// An alert that a restart finds on is listed once, with the time at which it began.
void dashboard_state::take_alert(const result& made) {
  const alert& change = *made.alert;
  const alert_history& record = histories_.of(change.series).alerts();
  if (const std::optional<alert> start = record.start_repeated_by(change)) {
    latest_.resume(std::make_shared<const alert_record>(*start));
    has_resumed_alerts_ = true;
    return;
  }
  histories_.add(change);
  latest_.take(made);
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
    write_page(json, {solve.get(), &latest_, series.received, series.present.get()}, histories_.of(solve->series),
               view);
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
  has_resumed_alerts_ = false;
}

}  // namespace tickfit
