#include "adapters/wire/status_message.hpp"

#include "adapters/text/time_text.hpp"
#include "adapters/wire/json_text.hpp"
#include "adapters/wire/topics.hpp"

#include <fmt/core.h>

namespace tickfit {

std::vector<named_count> irregular_counts(const input_counts& input, const tick_counts& ticks) {
  return {
      {"missing", "lost on the way, by their sequence numbers", input.missing},
      {"gaps", "jumps in sequence numbers", input.gaps},
      {"restarts", "sequences that began again", input.restarts},
      {"malformed", "malformed, skipped", input.malformed},
      {"other", "of a kind that the layout does not read, skipped", input.other},
      {"no_price", "with no price, skipped", input.no_price},
      {"crossed", "crossed quotes, used at their mid", input.crossed},
      {"untimed", "with no time, stamped on receipt", input.untimed},
      {"repeated", "repeated, skipped", input.overlapping + ticks.repeated},
      {"unwanted", "of symbols that no series uses, skipped", ticks.unwanted},
      {"refused", "of symbols past --max-symbols, skipped", ticks.refused},
      {"invalid", "with a price or time out of range, skipped", ticks.invalid},
      {"late", "late (older than their symbol's newest), skipped", ticks.late},
      {"wild_time", "with a time far ahead of their neighbours', skipped", ticks.wild_time},
      {"closed", "outside trading hours, skipped", ticks.closed},
      {"nonpositive", "at or below zero, which have no logarithm, skipped", ticks.nonpositive},
  };
}

std::string status_message(const daemon_status& status) {
  std::string out = fmt::format(
      R"({}{{"v":1,"time":"{}","run":"{:016x}","uptime":{:.3f},"recording":{},"series":{},"messages":{},"ticks":{},"estimates":{})",
      topics::status, format_time(status.time), status.run, status.uptime_seconds, status.recording, status.series,
      status.input.records, status.ticks.ticks, status.estimates);
  for (const named_count& each : irregular_counts(status.input, status.ticks))
    out += fmt::format(R"(,"{}":{})", each.name, each.count);
  out += R"(,"feeds":[)";
  for (const feed_status& feed : status.feeds) {
    append_json_string(out.append(out.back() == '[' ? "" : ",").append(R"({"endpoint":)"), feed.endpoint);
    out += fmt::format(R"(,"state":"{}","silent":{:.3f},"resets":{}}})", feed.state, feed.silent_seconds, feed.resets);
  }
  return out + "]}";
}

}  // namespace tickfit
