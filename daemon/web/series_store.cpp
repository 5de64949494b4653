#include "daemon/web/series_store.hpp"

#include "adapters/text/json_text.hpp"

#include <utility>

namespace tickfit {
namespace {

/// The series share one budget. Their shares change in steps, since each fall costs a pass over all of them.
history_limits limits_for(std::size_t series) {
  constexpr std::size_t all_bytes = std::size_t{96} << 20U;
  constexpr std::size_t step = 512;
  return {.solves = 600, .bytes = all_bytes / ((series / step + 1) * step), .windows = 2};
}

std::string_view payload_of(std::string_view message) {
  return message.substr(message.find(' ') + 1);
}

}  // namespace

void series_store::take(const outbox::item& news, timestamp now) {
  using enum outbox::item::kind;
  switch (news.what) {
  case solve: take_solve(news.series_index, solve_digest(news.text), now); break;
  case estimate: take_estimate(news); break;
  case retirement: retire(news.series_index, news.text); break;
  case alert:
    if (const auto index = index_of(alerts_.add(payload_of(news.text)))) mark_changed(*index, series_.at(*index));
  }
}

void series_store::take_solve(std::size_t index, const solve_digest& solve, timestamp now) {
  const auto [place, is_new] = series_.try_emplace(index);
  series_record& record = place->second.record;
  const history_limits limits = limits_for(series_.size());
  if (is_new) {
    record.name = solve.series();
    record.estimates.resize(solve.head().fits);
  }
  if (std::exchange(history_bytes_, limits.bytes) > limits.bytes) {
    for (auto& [each_index, each] : series_) each.record.history.shrink(limits);
  }
  record.history.add(solve, limits);
  record.received = now;
}

void series_store::take_estimate(const outbox::item& estimate) {
  const auto found = series_.find(estimate.series_index);
  if (found == series_.end()) return;
  series_record& record = found->second.record;
  if (record.estimates.front().empty()) {
    // After a reload, news of a series and of the one that it replaced can come in either order.
    std::size_t& named = indexes_[record.name];
    named = std::max(named, estimate.series_index);
  }
  record.estimates.at(estimate.fit) = payload_of(estimate.text);
  mark_changed(estimate.series_index, found->second);
}

void series_store::mark_changed(std::size_t index, stored& series) {
  if (!std::exchange(series.changed, true)) changed_.push_back(index);
}

void series_store::retire(std::size_t index, std::string_view name) {
  series_.erase(index);
  if (index_of(name).value_or(index) != index) return;
  indexes_.erase(gone_.emplace_back(name));
}

std::optional<std::size_t> series_store::index_of(std::string_view name) const {
  const auto found = indexes_.find(name);
  return found == indexes_.end() ? std::nullopt : std::optional{found->second};
}

const series_record* series_store::find(std::size_t index) const {
  const auto found = series_.find(index);
  return found == series_.end() ? nullptr : &found->second.record;
}

void series_store::append_rows(std::string& out) const {
  append_key(out, "rows") += '[';
  for (const auto& [name, index] : indexes_) append_row(separate(out), series_.at(index).record, alerts_);
  out += ']';
}

void series_store::append_changes(std::string& out) const {
  append_array(append_key(out, "gone"), gone_, append_json_string);
  append_key(out, "rows") += '[';
  for (const std::size_t index : changed_) {
    const series_record* const record = find(index);
    if (record != nullptr && index_of(record->name) == index) append_row(separate(out), *record, alerts_);
  }
  out += ']';
}

void series_store::forget_changes() noexcept {
  for (const std::size_t index : changed_) {
    if (const auto found = series_.find(index); found != series_.end()) found->second.changed = false;
  }
  changed_.clear();
  gone_.clear();
}

void series_store::append_estimates(std::string& out, std::string_view from) const {
  constexpr std::size_t enough_bytes = std::size_t{1} << 20U;
  append_key(out, "estimates") += '[';
  auto next = indexes_.lower_bound(from);
  for (; next != indexes_.end() && out.size() < enough_bytes; ++next) {
    for (const std::string& each : series_.at(next->second).record.estimates) separate(out) += each;
  }
  out += ']';
  if (next != indexes_.end()) append_json_string(append_key(out, "next"), next->first);
}

}  // namespace tickfit
