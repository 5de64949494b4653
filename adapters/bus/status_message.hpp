#pragma once
#include "adapters/input/input_counts.hpp"
#include "adapters/journal/journal_writer.hpp"
#include "adapters/text/json_writer.hpp"
#include "tickfit/engine/engine.hpp"

#include <string>
#include <vector>

namespace tickfit {

struct feed_status {
  std::string endpoint;
  std::string_view state;  ///< "waiting" before its first tick, then "live" or "stale"
  double silent_seconds = 0;
  std::uint64_t resets = 0;
  bool bound = false;  ///< publishers connect to it
};

struct service_counts {
  std::uint64_t estimates = 0;
  std::uint64_t alerts = 0;
  std::uint64_t shed = 0;
  std::uint64_t unchecked = 0;
  std::uint64_t overrun = 0;
  std::uint64_t dropped = 0;
  std::uint64_t retired = 0;
  std::uint64_t reloads = 0;
  std::uint64_t refused_reloads = 0;
  std::uint64_t notify_sent = 0;
  std::uint64_t notify_failed = 0;
  std::uint64_t notify_dropped = 0;
  std::uint64_t refused_connections = 0;
  std::uint64_t lost_log_lines = 0;

  [[nodiscard]] std::vector<named_count> named() const;
};

struct checkpoint_status {
  std::uint64_t written = 0;
  std::uint64_t failed = 0;
  std::uint64_t bytes = 0;            ///< of the last
  std::optional<double> age_seconds;  ///< of the state in it
};

struct daemon_status {
  timestamp time;
  std::uint64_t run = 0;
  double uptime_seconds = 0;
  std::string http_url;  ///< empty if there is no HTTP
  bool warming = false;
  double warm_up_seconds = 0;  ///< so far, or in all
  bool recording = false;
  bool shedding = false;  ///< since the status before
  std::size_t series = 0;
  std::size_t queued = 0;  ///< ticks that wait for a series' thread
  std::size_t readers = 0;
  double delay_seconds = 0;       ///< for which the oldest tick has waited, in a feed or a queue
  double slow_delay_seconds = 0;  ///< the same, for series with a slow fit
  double held_up_seconds = 0;     ///< for which no feed could be read
  /// Since a tick was last used, if others have come and it is at least `stale_after`. Otherwise 0.
  double unused_seconds = 0;
  std::size_t stale = 0;
  std::vector<std::string> stale_symbols;  ///< the first hundred of those
  service_counts service;
  input_counts input;
  tick_counts ticks;
  journal_status journal;
  checkpoint_status checkpoints;
  std::vector<feed_status> feeds;
};

void write_status(json_writer& json, const daemon_status& status);
/// The whole message, topic included.
[[nodiscard]] std::string status_message(const daemon_status& status);

}  // namespace tickfit
