#include "adapters/bus/status_message.hpp"

#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"
#include "adapters/text/json_text.hpp"
#include "adapters/bus/topics.hpp"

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

std::vector<std::string> irregular_in_words(const input_counts& input, const tick_counts& ticks,
                                            std::size_t first_example) {
  std::vector<std::string> lines;
  for (const auto& [name, meaning, count] : irregular_counts(input, ticks)) {
    if (count > 0) lines.push_back(fmt::format("{} {}", with_commas(count), meaning));
  }
  for (std::size_t i = first_example; i < input.examples.size(); ++i) lines.push_back(input.examples[i]);
  return lines;
}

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
