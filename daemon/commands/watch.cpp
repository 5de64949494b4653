#include "adapters/bus/feed_config.hpp"
#include "adapters/bus/link_monitor.hpp"
#include "adapters/bus/message_reader.hpp"
#include "adapters/bus/security_config.hpp"
#include "adapters/output/messages.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/output/topics.hpp"
#include "adapters/settings/series_config.hpp"
#include "adapters/text/percent_escape.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/commands/console.hpp"

#include <csignal>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <unordered_map>

namespace tickfit {
namespace {

using namespace std::chrono_literals;
using steady = std::chrono::steady_clock;

volatile std::sig_atomic_t stop_requested = 0;

void subscribe(zmq::socket_t& socket, const invocation& call, bool with_marks) {
  std::vector<std::string> fits = resolve_fits(call.settings, keys().watch.fit);
  if (fits.empty()) {
    for (const fit_declaration& fit : all_fits()) fits.emplace_back(fit.name);
  }
  for (const std::string& fit : fits) {
    if (call.arguments.empty()) socket.set(zmq::sockopt::subscribe, fmt::format("{}{}.", topics::estimate, fit));
    for (const std::string& series : call.arguments) {
      std::string topic;
      append_estimate_topic(topic, fit, series);
      socket.set(zmq::sockopt::subscribe, topic);
    }
  }
  if (with_marks) {
    if (call.arguments.empty()) socket.set(zmq::sockopt::subscribe, topics::mark);
    for (const std::string& series : call.arguments) {
      std::string topic;
      append_mark_topic(topic, series);
      socket.set(zmq::sockopt::subscribe, topic);
    }
  }
  socket.set(zmq::sockopt::subscribe, topics::alert);
  socket.set(zmq::sockopt::subscribe, topics::status);
}

/// Knows the snapshots that repeat an estimate: each new subscriber sets off some, which all readers get.
class repeat_filter {
public:
  [[nodiscard]] bool is_repeat(std::string_view topic, std::string_view payload) {
    constexpr std::string_view mark = R"(,"snapshot":true})";
    constexpr std::size_t most_topics = 1'000'000;  // series come and go
    if (payload.empty()) return false;
    if (latest_.size() == most_topics) latest_.clear();
    const bool snapshot = payload.ends_with(mark);
    payload.remove_suffix(snapshot ? mark.size() : 1);
    const std::hash<std::string_view> hash;
    std::size_t& latest = latest_[hash(topic)];
    const bool same = latest == hash(payload);
    latest = hash(payload);
    return same && snapshot;
  }

private:
  std::unordered_map<std::size_t, std::size_t> latest_;
};

/// The tables under some lines on the daemon's health, or else JSON lines, with the health in notes.
class live_view {
public:
  live_view(std::string endpoint, std::vector<std::string> watched, bool as_table)
      : endpoint_(std::move(endpoint)), watched_(std::move(watched)), as_table_(as_table) {}

  void take(std::string_view frame, std::string& json_lines) {
    const std::string_view payload = frame.substr(frame.find(' ') + 1);
    if (frame.starts_with(topics::status)) {
      take_status(payload);
    } else if (frame.starts_with(topics::alert)) {
      take_alert(frame.substr(0, frame.find(' ')), payload);
    } else if (frame.starts_with(topics::mark)) {
      if (const auto marked = read_mark(payload)) live_.marks[marked->first] = marked->second;
    } else if (as_table_) {
      if (const auto solve = take_estimate(payload)) solves_[std::string(frame.substr(0, frame.find(' ')))] = solve;
    } else if (!repeats_.is_repeat(frame.substr(0, frame.find(' ')), payload)) {
      json_lines.append(payload) += '\n';
      last_estimate_ = payload;
    }
  }

  /// Call it when no message waits.
  void check_silence() {
    constexpr auto silent_after = 3s;  // a status is due every second
    if (silent_ || health_.totals.empty() || steady::now() - last_status_ < silent_after) return;
    silent_ = true;
    if (!as_table_) note(silence_warning);
  }

  [[nodiscard]] std::string text(table_room room) const {
    constexpr std::size_t most_warnings = 4;
    std::string_view headline = silent_ ? silence_warning : health_.totals;
    if (headline.empty()) headline = "waiting for the daemon";
    std::string text = fmt::format("{}: {}\n", endpoint_, headline);
    if (!health_.http_url.empty()) text += fmt::format("dashboard: {}\n", health_.http_url);
    const auto warnings = std::span{health_.warnings}.last(std::min(health_.warnings.size(), most_warnings));
    for (const std::string& warning : warnings) text.append(warning) += '\n';
    constexpr std::size_t fewest_with_alerts = 24;
    std::vector<alert_row> rows(alerts_.size());
    std::ranges::transform(alerts_, rows.begin(), [this](const alert_row& each) { return dated(each); });
    const std::string alerts = room.lines >= fewest_with_alerts ? alerts_as_table(rows, alert_count_) : "";
    text += '\n';
    if (room.lines != SIZE_MAX) room.lines -= static_cast<std::size_t>(std::ranges::count(text + alerts, '\n'));
    std::vector<latest_state::shared_solve> solves;
    solves.reserve(solves_.size());
    for (const auto& [topic, solve] : solves_) solves.push_back(solve);
    return text + estimates_as_table(solves, live_, room) + alerts;
  }

private:
  static constexpr std::size_t alerts_shown = 4;
  static constexpr std::string_view silence_warning = "THE DAEMON IS SILENT; these estimates are old";

  latest_state::shared_solve take_estimate(std::string_view payload) {
    latest_state::shared_solve solve = read_estimate(payload);
    if (solve) newest_[printable(solve->series)] = solve;
    return solve;
  }

  [[nodiscard]] alert_row dated(const alert_row& row) const {
    const auto found = newest_.find(row.series);
    return row.dated_by(found != newest_.end() ? found->second.get() : nullptr);
  }

  void take_alert(std::string_view topic, std::string_view payload) {
    std::string buffer;
    const std::string_view series = percent_unescaped(topic.substr(topic.find('.', topics::alert.size()) + 1), buffer);
    if (!watched_.empty() && std::ranges::count(watched_, series) == 0) return;
    const std::optional<alert_row> row = read_alert(payload);
    if (!row) return;
    if (row->kind == name(alert_kind::stale)) take_staleness(row->series, row->on);
    if (repeats_.is_repeat(topic, payload)) return;
    if (!as_table_) {
      take_estimate(last_estimate_);
      note(fmt::format("alert: {}", fmt::join(dated(*row).cells(), "  ")));
    }
    ++alert_count_;
    alerts_.push_back(*row);
    if (alerts_.size() > alerts_shown) alerts_.erase(alerts_.begin());
  }

  /// A status names only some stale symbols, and no spread, so the alerts are followed instead.
  void take_staleness(const std::string& series, bool on) {
    if (on) {
      live_.stale.insert(series);
      newly_stale_.insert(series);
    } else {
      live_.stale.erase(series);
      newly_stale_.erase(series);
    }
  }

  void take_status(std::string_view payload) {
    std::optional<status_summary> now = summarise_status(payload, watched_);
    if (!now) return;
    const bool was_silent = std::exchange(silent_, false);
    if (!as_table_ && (was_silent || now->warnings != health_.warnings)) {
      std::ranges::for_each(now->warnings, note);
      if (now->warnings.empty()) note("all is well again");
    }
    // A daemon that has restarted repeats the alerts that are still on, and never ends the others.
    if (now->uptime_seconds < health_.uptime_seconds) live_ = {.stale = newly_stale_, .marks = {}};
    newly_stale_.clear();
    health_ = *std::move(now);
    last_status_ = steady::now();
  }

  std::string endpoint_;
  std::vector<std::string> watched_;
  bool as_table_;
  std::map<std::string, latest_state::shared_solve> solves_;  // by topic
  std::map<std::string, latest_state::shared_solve> newest_;  // by printable series
  std::string last_estimate_;                                 // of the JSON lines; it is read only to date an alert
  live_facts live_;
  std::set<std::string> newly_stale_;  // since the last status
  std::vector<alert_row> alerts_;
  std::uint64_t alert_count_ = 0;
  repeat_filter repeats_;
  status_summary health_;
  steady::time_point last_status_;
  bool silent_ = false;
};

/// Redraws the screen in place, cutting lines at its edge.
void draw(const live_view& view, output_file& out) {
  constexpr std::size_t fewest_rows = 10;
  winsize screen{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen);
  std::size_t rows_left = std::max<std::size_t>(screen.ws_row, fewest_rows) - 1;
  out.buffer() += "\033[H\033[?7l";
  for (const char c : view.text({rows_left, screen.ws_col > 0 ? screen.ws_col : table_room{}.width})) {
    if (c == '\n') out.buffer() += "\033[K";
    out.buffer() += c;
    if (c == '\n' && --rows_left == 0) break;
  }
  out.buffer() += "\033[J\033[?7h";
}

}  // namespace

void watch_command(const invocation& call) {
  constexpr auto redraw_interval = 250ms;
  const setting_list& given = call.settings;
  const bool terminal = isatty(STDOUT_FILENO) != 0;
  const bool as_table = given.get(keys().watch.as_table, terminal);
  const std::optional<duration> limit = given.get(keys().watch.limit);
  const steady::time_point end = limit ? steady::now() + *limit : steady::time_point::max();
  const std::string endpoint = given.get(keys().watch.connect, given.get(keys().publish));
  const link_security security = resolve_client(given, keys().watch.server_key);
  refuse_unused_key_flag(given, security, "--server-key");

  zmq::context_t context;
  zmq::socket_t socket = make_receiver(context, zmq::socket_type::sub);
  subscribe(socket, call, as_table);
  link_monitor link(context, socket);
  if (!connect(socket, endpoint, security)) note(endpoint + ": the name has no address; still looking");
  for (const int signal : {SIGINT, SIGTERM}) static_cast<void>(std::signal(signal, [](int) { stop_requested = 1; }));

  output_file out("");
  live_view view(endpoint, call.arguments, as_table);
  bool heard = false;
  zmq::message_t message;
  for (steady::time_point next_draw = steady::now(); stop_requested == 0 && steady::now() < end; out.flush()) {
    zmq::pollitem_t item{socket.handle(), 0, ZMQ_POLLIN, 0};
    if (uninterrupted([&] { return zmq::poll(&item, 1, redraw_interval / 5); }) == 0) view.check_silence();
    for (int budget = 1024; budget > 0 && try_receive(socket, message); --budget) {
      if (!heard && !(as_table && terminal)) note("watching " + endpoint);
      heard = true;
      view.take(message.to_string_view(), out.buffer());
    }
    if (link.update()) link.require_admission(endpoint);
    if (as_table && terminal && steady::now() >= next_draw) {
      draw(view, out);
      next_draw = steady::now() + redraw_interval;
    }
  }
  if (as_table && !terminal) out.buffer() += view.text({});
  out.commit();
  if (!heard) note("nothing came from " + endpoint);
}

}  // namespace tickfit
