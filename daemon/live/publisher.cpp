#include "daemon/live/publisher.hpp"

#include "adapters/output/messages.hpp"
#include "daemon/live/live_log.hpp"

#include <algorithm>

namespace tickfit {
namespace {

/// A solve or a mark may not take this last part of the dashboard's queue, since only those can be made up for later.
constexpr std::size_t room_kept_for_others = 8192;

/// Appends the payload that `write_members` gives.
template <class Write> void append_payload(std::string& out, bool is_snapshot, Write write_members) {
  json_writer json(out);
  json.object([&] {
    write_members(json);
    if (is_snapshot) json.member("snapshot", true);
  });
}

/// Appends the message, or nothing if no reader would get it.
void append_if_wanted(std::string& out, const topic_filter& wanted, const solve_record& solve, const estimate& fitted) {
  const std::size_t begin = out.size();
  append_estimate_topic(out, fitted.fit->name, solve.series);
  if (wanted.matches(std::string_view{out}.substr(begin))) {
    append_payload(out, false, [&](json_writer& json) { write_estimate(json, solve, fitted, solve.has_curves()); });
  } else {
    out.resize(begin);
  }
}

}  // namespace

publisher::publisher(zmq::context_t& context, const live_settings& settings, web_link& web, const live_clock& clock)
    : socket(context, settings.publish, settings.publish_security), curves_(settings.curves), web_(&web),
      clock_(&clock) {
  if (!settings.webhook_url.empty()) webhook_.emplace(settings.webhook_url, log_line);
}

/// The text is a line for each estimate, which is empty if it had no reader.
void publisher::prepare(const solve_result& solve, result& made, std::string& text) const {
  made.solve = std::make_shared<const solve_record>(solve, curves_);
  const std::shared_ptr<const topic_filter> wanted = socket.wanted();
  for (const estimate& each : made.solve->estimates) {
    append_if_wanted(text, *wanted, *made.solve, each);
    text += '\n';
  }
}

void publisher::send_estimates(const solve_record& solve, std::string_view text) {
  for (const estimate& each : solve.estimates) {
    const std::string_view message = text.substr(0, text.find('\n'));
    text.remove_prefix(message.size() + 1);
    message.empty() ? send_to_newcomers(solve, each) : socket.send(message);
    ++estimates_sent_;
  }
}

void publisher::send_to_newcomers(const solve_record& solve, const estimate& fitted) {
  if (!std::exchange(looked_for_newcomers_, true)) socket.service();
  late_message_.clear();
  append_if_wanted(late_message_, *socket.wanted(), solve, fitted);
  if (!late_message_.empty()) socket.send(late_message_);
}

void publisher::take(const result& made, std::string_view text) {
  if (!text.empty()) send_estimates(*made.solve, text);
  if (made.mark) {
    std::string message;
    append_mark_topic(message, made.mark->series);
    append_payload(message, false, [&](json_writer& json) { write_mark(json, *made.mark); });
    socket.send(message);
    if (!web_->http_url.empty()) newest_marks_[made.series->index] = {made, clock_->wall()};
    return;
  }
  if (made.alert) {
    std::string message;
    append_alert_topic(message, *made.alert);
    append_payload(message, false, [&](json_writer& json) { write_alert(json, *made.alert); });
    socket.send(message);
    notify(made.alert);
  }
  latest_.take(made);
  if (!web_->http_url.empty()) show_on_dashboard(made);
}

void publisher::raise(alert_kind kind, std::string_view subject, bool on, alert_reason reason, duration ago) {
  const alert change{.series = subject, .kind = kind, .on = on, .time = clock_->wall() - ago, .reason = reason};
  take({.what = result::kind::alert, .alert = std::make_shared<const alert_record>(change)}, {});
}

void publisher::notify(const std::shared_ptr<const alert_record>& change) {
  const auto excuse = change->kind == alert_kind::stale ? excused_.find(change->series) : excused_.end();
  if (excuse == excused_.end()) {
    if (webhook_ && !change->restored) webhook_->post(change);
  } else if (!change->on) {
    excused_.erase(excuse);
  }
}

void publisher::show_on_dashboard(const result& made) {
  if (made.solve && web_->results.write_available() <= room_kept_for_others) {
    dashboard_owed_.insert(made.series->index);
  } else {
    const bool is_restored = made.solve && made.solve->has(flag::restored);
    web_->results.push({made, is_restored ? arrival_of_restored(*made.solve) : clock_->wall()});
  }
}

void publisher::heartbeat() {
  constexpr std::int64_t snapshots_per_heartbeat = 100;
  snapshots_sent_ = false;
  snapshot_credit_ = std::min(snapshot_credit_ + snapshots_per_heartbeat, most_snapshot_credit);
  socket.count_readers();
  while (!dashboard_owed_.empty() && web_->results.write_available() > room_kept_for_others) {
    const std::size_t index = dashboard_owed_.extract(dashboard_owed_.begin()).value();
    if (const auto solve = latest_.find(index))
      show_on_dashboard({.series = solve->info->shared_from_this(), .solve = solve});
  }
  while (!newest_marks_.empty() && web_->results.write_available() > room_kept_for_others)
    web_->results.push(newest_marks_.extract(newest_marks_.begin()).mapped());
}

/// ZeroMQ sends a snapshot to every reader of its topic. So they are rationed, or one reader that keeps reconnecting
/// would fill the queues of the others.
void publisher::service() {
  looked_for_newcomers_ = false;
  socket.service();
  if (snapshots_sent_ || socket.backed_up()) return;
  if (snapshot_prefixes_.empty() && snapshot_credit_ > 0) snapshot_prefixes_ = socket.take_subscriptions();
  if (snapshot_prefixes_.empty()) return;
  snapshots_sent_ = true;
  send_snapshots();
  socket.service();
}

void publisher::send_snapshots() {
  constexpr std::int64_t most_at_once = 4096;
  const topic_filter wanted(snapshot_prefixes_);
  const std::int64_t credit_before = snapshot_credit_;
  std::string message;
  const auto send_if_wanted = [&](auto write_members) {
    if (wanted.matches(message)) {
      append_payload(message, true, write_members);
      socket.send_if_possible(message);
      --snapshot_credit_;
    }
    message.clear();
  };
  const auto& indexes = latest_.indexes();
  for (const auto& [series, index] : std::ranges::subrange(indexes.lower_bound(snapshots_from_), indexes.end())) {
    if (credit_before - snapshot_credit_ >= most_at_once) {
      snapshots_from_ = series;
      return;
    }
    const latest_state::shared_solve solve = latest_.find(index);
    for (const estimate& each : solve->estimates) {
      append_estimate_topic(message, each.fit->name, series);
      send_if_wanted([&](json_writer& json) { write_estimate(json, *solve, each, curves_); });
    }
  }
  snapshots_from_.clear();
  snapshot_prefixes_.clear();
  for (const auto& active : latest_.active_alerts()) {
    append_alert_topic(message, *active.second);
    send_if_wanted([&](json_writer& json) { write_alert(json, *active.second); });
  }
}

}  // namespace tickfit
