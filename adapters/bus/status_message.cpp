#include "adapters/bus/status_message.hpp"

#include "adapters/output/topics.hpp"
#include "adapters/text/json_writer.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

#include <fmt/core.h>

namespace tickfit {

std::vector<named_count> service_counts::named() const {
  return {
      {"estimates", "estimates published", estimates},
      {"alerts", "alerts turned on or off", alerts},
      {"shed", "solves skipped under overload", shed},
      {"unchecked", "solves skipped though an alert reads them", unchecked},
      {"overrun", "ticks that a slow series lost to its full queue", overrun},
      {"dropped", "times that a reader fell so far behind that it lost messages", dropped},
      {"retired", "symbols forgotten", retired},
      {"reloads", "configs reloaded", reloads},
      {"refused_reloads", "bad configs refused", refused_reloads},
      {"notify_sent", "alerts that the webhook took", notify_sent},
      {"notify_failed", "alerts that the webhook did not take", notify_failed},
      {"notify_dropped", "alerts left out of a full webhook message", notify_dropped},
      {"refused_connections", "connections refused for lack of descriptors", refused_connections},
      {"lost_log_lines", "lines lost while the log was full", lost_log_lines},
  };
}

void write_status(json_writer& json, const daemon_status& status) {
  constexpr int milliseconds = 3;
  json.object([&] {
    json.member("v", 1);
    json.member("time", status.time);
    json.member("run", fmt::format("{:016x}", status.run));
    json.key("uptime").fixed(status.uptime_seconds, milliseconds);
    json.key("warm_up").fixed(status.warm_up_seconds, milliseconds);
    json.member("recording", status.recording);
    json.member("shedding", status.shedding);
    json.member("series", status.series);
    json.member("messages", status.input.records);
    json.member("ticks", status.ticks.ticks);
    json.member("queued", status.queued);
    json.member("readers", status.readers);
    json.key("delay").fixed(status.delay_seconds, milliseconds);
    json.key("slow_delay").fixed(status.slow_delay_seconds, milliseconds);
    json.key("held_up").fixed(status.held_up_seconds, milliseconds);
    json.key("unused").fixed(status.unused_seconds, milliseconds);
    for (const named_count& each : status.service.named()) json.member(each.name, each.count);
    for (const named_count& each : irregular_counts(status.input, status.ticks)) json.member(each.name, each.count);
    if (!status.http_url.empty()) json.member("http", status.http_url);
    json.key("journal").object([&] {
      json.member("state", status.journal.state);
      json.member("bytes", status.journal.bytes);
      json.member("lost", status.journal.lost);
      json.member("checkpoints", status.checkpoints.written);
      json.member("failed_checkpoints", status.checkpoints.failed);
    });
    json.member("stale", status.stale);
    json.key("stale_symbols").values(status.stale_symbols);
    json.key("feeds").array(status.feeds, [&](const feed_status& feed) {
      json.object([&] {
        json.member("endpoint", feed.endpoint);
        json.member("bound", feed.bound);
        json.member("state", feed.state);
        json.key("silent").fixed(feed.silent_seconds, milliseconds);
        json.member("resets", feed.resets);
      });
    });
  });
}

std::string status_message(const daemon_status& status) {
  std::string message{topics::status};
  json_writer json(message);
  write_status(json, status);
  return message;
}

}  // namespace tickfit
