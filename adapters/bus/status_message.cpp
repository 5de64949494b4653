#include "adapters/bus/status_message.hpp"

#include "adapters/bus/topics.hpp"
#include "adapters/text/json_text.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

#include <fmt/core.h>

namespace tickfit {

std::vector<named_count> service_counts::named() const {
  return {
      {"estimates", "estimates published", estimates}, {"alerts", "alerts turned on or off", alerts},
      {"shed", "solves skipped under overload", shed}, {"retired", "symbols forgotten", retired},
      {"reloads", "configs reloaded", reloads},        {"refused_reloads", "bad configs refused", refused_reloads},
  };
}

std::string status_message(const daemon_status& status) {
  std::string out = fmt::format(
      R"({}{{"v":1,"time":"{}","run":"{:016x}","uptime":{:.3f},"recording":{},"shedding":{},"series":{},"messages":{},"ticks":{},"queued":{})",
      topics::status, format_time(status.time), status.run, status.uptime_seconds, status.recording, status.shedding,
      status.series, status.input.records, status.ticks.ticks, status.queued);
  for (const auto& counts : {status.service.named(), irregular_counts(status.input, status.ticks)}) {
    for (const named_count& each : counts) out += fmt::format(R"(,"{}":{})", each.name, each.count);
  }
  if (!status.http_url.empty()) append_json_string(append_key(out, "http"), status.http_url);
  out += fmt::format(R"(,"journal":{{"state":"{}","bytes":{},"lost":{}}},"stale":{},"stale_symbols":[)",
                     status.journal.state, status.journal.bytes, status.journal.lost, status.stale);
  for (const std::string& symbol : status.stale_symbols) append_json_string(separate(out), symbol);
  out += R"(],"feeds":[)";
  for (const feed_status& feed : status.feeds) {
    append_json_string(separate(out).append(R"({"endpoint":)"), feed.endpoint);
    out += fmt::format(R"(,"state":"{}","silent":{:.3f},"resets":{}}})", feed.state, feed.silent_seconds, feed.resets);
  }
  return out + "]}";
}

}  // namespace tickfit
