#include "daemon/web/monitoring.hpp"

#include "adapters/text/strings.hpp"
#include "daemon/live/health.hpp"

#include <fmt/format.h>

namespace tickfit {
namespace {

using steady = std::chrono::steady_clock;

bool has_started(const web_link::posting& latest) {
  return latest.at != steady::time_point{};
}

double age_seconds(const web_link::posting& latest) {
  return std::chrono::duration<double>(steady::now() - latest.at).count();
}

std::string label(std::string_view name, std::string_view value) {
  constexpr std::size_t longest = 1024;
  std::string text = fmt::format(R"({}=")", name);
  for (const char c : printable(value, longest)) {  // which leaves no line break or broken UTF-8
    if (c == '\\' || c == '"') text += '\\';
    text += c;
  }
  return text + '"';
}

class metric_page {
public:
  /// Begins a metric, which is a counter if its name ends in _total.
  metric_page& metric(std::string_view name, std::string_view help) {
    name_ = fmt::format("tickfit_{}", name);
    text_ +=
        fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, name.ends_with("_total") ? "counter" : "gauge");
    return *this;
  }

  template <class Number> void sample(Number value, const std::string& labels = {}) {
    text_ +=
        fmt::format("{}{} {}\n", name_, labels.empty() ? "" : '{' + labels + '}', +value);  // + makes a bool 0 or 1
  }

  [[nodiscard]] const std::string& text() const noexcept { return text_; }

private:
  std::string name_;
  std::string text_;
};

void add_feeds(metric_page& page, const std::vector<feed_status>& feeds) {
  const auto add = [&](std::string_view name, std::string_view help, auto value_of) {
    page.metric(name, help);
    for (std::size_t i = 0; i < feeds.size(); ++i)  // two feeds may share an endpoint
      page.sample(value_of(feeds[i]), fmt::format(R"(feed="{}",{})", i + 1, label("endpoint", feeds[i].endpoint)));
  };
  add("feed_live", "1 while ticks come; 0 before the first, and when stale",
      [](const feed_status& feed) { return feed.state == "live"; });
  add("feed_silent_seconds", "time since the last tick, or since the start",
      [](const feed_status& feed) { return feed.silent_seconds; });
  add("feed_resets_total", "times that the socket was replaced", [](const feed_status& feed) { return feed.resets; });
}

void add_status(metric_page& page, const daemon_status& status) {
  page.metric("uptime_seconds", "time since the start").sample(status.uptime_seconds);
  page.metric("messages_total", "messages received").sample(status.input.records);
  page.metric("ticks_total", "ticks handed to the engine").sample(status.ticks.ticks);
  for (const named_count& each : status.service.named())
    page.metric(fmt::format("{}_total", each.name), each.meaning).sample(each.count);
  page.metric("irregular_total", "messages or ticks not used as they came, by kind");
  for (const named_count& each : irregular_counts(status.input, status.ticks))
    page.sample(each.count, label("kind", each.name));
  page.metric("series", "series being estimated").sample(status.series);
  page.metric("stale_symbols", "symbols with no recent tick").sample(status.stale);
  page.metric("queued_ticks", "ticks that wait for a thread").sample(status.queued);
  page.metric("readers", "subscribers that are connected").sample(status.readers);
  page.metric("delay_seconds", "how long the oldest tick has waited").sample(status.delay_seconds);
  page.metric("slow_delay_seconds", "the same, for series with a slow fit").sample(status.slow_delay_seconds);
  page.metric("held_up_seconds", "time for which no feed could be read").sample(status.held_up_seconds);
  page.metric("unused_seconds", "time for which ticks have come and none was used").sample(status.unused_seconds);
  page.metric("shedding", "1 while solves are skipped under overload").sample(status.shedding);
  page.metric("recording", "1 while a feed is a recording").sample(status.recording);
  page.metric("journal_failing", "1 while the journal cannot be written").sample(status.journal.state == "failing");
  page.metric("journal_written_bytes_total", "written to the journal").sample(status.journal.bytes);
  page.metric("journal_lost_ticks_total", "ticks that the journal could not record").sample(status.journal.lost);
  page.metric("warming", "1 until the windows are restored after a start").sample(status.warming);
  page.metric("warm_up_seconds", "how long that took, or has taken so far").sample(status.warm_up_seconds);
  page.metric("checkpoints_total", "checkpoints written").sample(status.checkpoints.written);
  page.metric("failed_checkpoints_total", "checkpoints that could not be written").sample(status.checkpoints.failed);
  page.metric("checkpoint_bytes", "the size of the last").sample(status.checkpoints.bytes);
  if (const std::optional<double> age = status.checkpoints.age_seconds)
    page.metric("checkpoint_age_seconds", "time since the state that it holds").sample(*age);
  add_feeds(page, status.feeds);
}

http_response metrics(const web_link::posting& latest) {
  metric_page page;
  page.metric("build_info", "the version").sample(1, label("version", TICKFIT_VERSION));
  page.metric("healthy", "1 while /healthz answers 200").sample(health_faults(latest).empty());
  if (has_started(latest)) {
    page.metric("status_age_seconds", "time since the event loop gave these figures").sample(age_seconds(latest));
    add_status(page, latest.status);
  }
  return {200, page.text(), "text/plain; version=0.0.4; charset=utf-8"};
}

http_response health(const web_link::posting& latest) {
  const std::vector<std::string> found = health_faults(latest);
  if (found.empty()) return {200, "ok\n"};
  return {503, fmt::format("{}\n", fmt::join(found, "\n"))};
}

}  // namespace

std::vector<std::string> health_faults(const web_link::posting& latest) {
  constexpr double stalled_after_seconds = 5;
  if (!has_started(latest)) return {"warming up"};
  std::vector<std::string> found = health_faults(latest.status);
  if (age_seconds(latest) > stalled_after_seconds)
    found.push_back(fmt::format("the event loop has been stalled for {:.0f} s", age_seconds(latest)));
  return found;
}

http_response answer_monitoring(const http_request& request, const web_link& board) {
  if (request.path == "/metrics") return metrics(board.read());
  if (request.path == "/healthz") return health(board.read());
  return {404, "not found; try /, /metrics or /healthz\n"};
}

}  // namespace tickfit
