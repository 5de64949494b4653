#include "daemon/web/history_store.hpp"

#include "adapters/text/strings.hpp"
#include "daemon/live/live_log.hpp"

#include <fmt/core.h>

namespace tickfit {
namespace {

constexpr std::int64_t history_bytes_per_turn = std::int64_t{256} << 10U;
constexpr std::int64_t most_history_credit = std::int64_t{16} << 20U;

/// The series share one budget. Their shares change in steps, since each fall costs a pass over all of them.
history_limits dashboard_limits(std::size_t series) {
  constexpr std::size_t all_bytes = std::size_t{96} << 20U;
  constexpr std::size_t all_forecast_bytes = std::size_t{24} << 20U;
  constexpr std::size_t all_events = std::size_t{1} << 21U;
  constexpr std::size_t step = 512;
  constexpr std::size_t fewest_events = 32;
  const std::size_t shares = (series / step + 1) * step;
  return {.solves = 600,
          .bytes = all_bytes / shares,
          .windows = 2,
          .events = std::max(fewest_events, all_events / shares),
          .forecasts = forecast_track::most_in(all_forecast_bytes / shares)};
}

}  // namespace

history_store::history_store(std::filesystem::path journal)
    : limits_(dashboard_limits(0)), journal_(std::move(journal)), credit_bytes_(most_history_credit) {}

history_store::~history_store() {
  try {
    while (writing_ && !(soon_.empty() && in_turn_.empty())) hand_over(most_history_credit, true);
  } catch (const std::exception& error) {
    note(error.what());
  }
}

std::vector<history_store::shared_alert> history_store::open(const result& first, std::size_t most_alerts) {
  if (std::exchange(is_open_, true) || journal_.empty()) return {};
  const std::filesystem::path path = history_path(journal_);
  const history_file::reading found = file_.emplace(path).read([this](std::string_view name, std::string_view content) {
    solve_history history = solve_history::unpack(content);
    entry& stored = entry_for(name);
    if (history.has_solves()) stored.absent_since = steady::now();
    stored.history = std::move(history);
  });
  writing_.emplace(1, thread_pool::priority::low);
  if (!found.fault.empty())
    note(fmt::format("{}: {}, so some of the dashboard's history is lost", printable(path.string()), found.fault));
  if (found.is_missing && first.solve && first.solve->has(flag::restored))
    note(fmt::format("{} is not there, so the dashboard's history begins now", printable(path.string())));

  std::vector<alert> alerts;
  const auto keep_newest = [&] {
    std::ranges::stable_sort(alerts, std::greater{}, &alert::time);
    alerts.resize(std::min(alerts.size(), most_alerts));
  };
  for (const auto& [name, each] : entries_) {
    const std::vector<alert> own = each.history.alerts().all(name);
    alerts.insert(alerts.end(), own.rbegin(), own.rend());
    if (alerts.size() > 2 * most_alerts) keep_newest();
  }
  keep_newest();
  std::vector<shared_alert> records;
  records.reserve(alerts.size());
  for (const alert& each : alerts) records.push_back(std::make_shared<const alert_record>(each));
  return records;
}

history_store::entry& history_store::entry_for(std::string_view series) {
  if (const auto found = entries_.find(series); found != entries_.end()) return found->second;
  const history_limits before = std::exchange(limits_, dashboard_limits(entries_.size() + 1));
  if (limits_.bytes < before.bytes) {
    for (auto& [name, each] : entries_) each.history.shrink(limits_);
  }
  return entries_[std::string(series)];
}

void history_store::add(const solve_record& solve) {
  entry& series = entry_for(solve.series);
  const std::uint64_t changes = series.history.changes();
  series.history.add(solve, limits_);
  series.absent_since.reset();
  mark(solve.series, series, series.history.changes() != changes ? need::soon : need::in_turn);
}

void history_store::add(const alert& change) {
  entry& series = entry_for(change.series);
  series.history.add(change, limits_);
  if (!change.on && change.reason == alert_reason::retired && !series.history.has_solves())
    series.absent_since = steady::now();
  mark(change.series, series, need::soon);
}

void history_store::retire(const std::string& series) {
  if (const auto found = entries_.find(series); found != entries_.end()) found->second.absent_since = steady::now();
}

const solve_history& history_store::of(std::string_view series) const {
  static const solve_history none;
  const auto found = entries_.find(series);
  return found != entries_.end() ? found->second.history : none;
}

/// A name may stand in both queues. Whichever reaches it first saves it.
void history_store::mark(std::string_view series, entry& changed, need how) {
  if (!writing_ || changed.saving >= how) return;
  changed.saving = how;
  (how == need::soon ? soon_ : in_turn_).emplace_back(series);
}

void history_store::forget_absent() {
  const steady::time_point long_ago = steady::now() - std::chrono::hours{1};
  std::erase_if(entries_, [&](const auto& each) {
    const bool goes = each.second.absent_since.value_or(long_ago) < long_ago;
    if (goes && writing_) in_turn_.push_back(each.first);
    return goes;
  });
}

void history_store::save_some() {
  constexpr std::uint64_t turns_per_second = 4;
  constexpr std::uint64_t turns_between_sweeps = 10 * turns_per_second;
  if (++turns_ % turns_between_sweeps == 0) {
    forget_absent();
    if (needs_all_.exchange(false)) {
      for (auto& [name, each] : entries_) mark(name, each, need::in_turn);
    }
  }
  credit_bytes_ = std::min(credit_bytes_ + history_bytes_per_turn, most_history_credit);
  if (credit_bytes_ > 0 && !is_writing_.load())
    hand_over(static_cast<std::size_t>(credit_bytes_), turns_ % turns_per_second == 0);
}

void history_store::hand_over(std::size_t most_bytes, bool with_those_in_turn) {
  std::vector<history_file::record> records;
  std::size_t bytes = 0;
  const auto take_from = [&](std::deque<std::string>& queue) {
    for (; !queue.empty() && bytes < most_bytes; queue.pop_front()) {
      const auto found = entries_.find(queue.front());
      if (found != entries_.end() && std::exchange(found->second.saving, need::none) == need::none) continue;
      records.push_back({queue.front(), found != entries_.end() ? found->second.history.pack() : ""});
      bytes += records.back().content.size();
    }
  };
  if (with_those_in_turn) take_from(in_turn_);
  take_from(soon_);
  if (records.empty() || !writing_) return;
  credit_bytes_ -= static_cast<std::int64_t>(bytes);
  is_writing_.store(true);
  writing_->post([this, records = std::move(records)] { write(records); });
}

void history_store::write(const std::vector<history_file::record>& records) noexcept {
  try {
    if (file_ && !file_->append(records)) needs_all_.store(true);
    is_failing_ = false;
  } catch (const std::exception& error) {
    needs_all_.store(true);
    if (!std::exchange(is_failing_, true)) note(fmt::format("the dashboard's history is not saved: {}", error.what()));
  }
  is_writing_.store(false);
}

}  // namespace tickfit
