#include "daemon/live/health.hpp"

#include "adapters/text/strings.hpp"

#include <fmt/format.h>

namespace tickfit {

std::vector<std::string> health_faults(const daemon_status& status) {
  constexpr double patience_seconds = 5;
  constexpr double slow_patience_seconds = 30;  // One solve of a slow fit may take seconds.
  if (status.warming) return {"warming up"};
  std::vector<std::string> found;
  if (status.journal.state == "failing") found.emplace_back("the journal cannot be written");
  if (status.held_up_seconds >= patience_seconds)
    found.push_back(fmt::format("the feeds have been held up for {:.0f} s", status.held_up_seconds));
  if (status.delay_seconds >= patience_seconds)
    found.push_back(fmt::format("estimates are {:.0f} s behind", status.delay_seconds));
  if (status.slow_delay_seconds >= slow_patience_seconds)
    found.push_back(fmt::format("the estimates of slow fits are {:.0f} s behind", status.slow_delay_seconds));
  if (status.unused_seconds > 0)
    found.push_back(fmt::format("ticks arrive, but none has been used for {:.0f} s", status.unused_seconds));
  for (const feed_status& feed : status.feeds) {
    if (feed.state == "stale")
      found.push_back(fmt::format("{}: stale, no tick for {:.0f} s", printable(feed.endpoint), feed.silent_seconds));
  }
  return found;
}

}  // namespace tickfit
