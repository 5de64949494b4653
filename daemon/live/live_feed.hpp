#pragma once
#include "adapters/bus/feed_config.hpp"
#include "adapters/bus/feed_decoder.hpp"
#include "adapters/bus/status_message.hpp"
#include "daemon/live/live_clock.hpp"
#include "daemon/live/recording_state.hpp"

namespace tickfit {

/// One feed of the daemon: its socket, its decoder and its health.
class live_feed {
public:
  live_feed(zmq::context_t& context, const feed_input& input, symbol_table& symbols, steady_time now);

  /// Replaces `ticks` with those of a message from the socket.
  [[nodiscard]] feed_message decode(const feed_socket::message& frames, timestamp received, std::vector<tick>& ticks) {
    ticks.clear();
    return decoder.decode(frames.first, frames.second, received, ticks);
  }
  /// Call it after a run of messages.
  void note_turn(bool had_ticks, bool drained, steady_time now);
  /// Whether ticks, or malformed messages, have come since the last `check_silence`.
  [[nodiscard]] bool has_news() const noexcept { return arrived_ || decoder.counts().malformed > malformed_seen_; }
  /// Whether it is stale, if that has just changed. Its new ticks count only if `ticks_are_used`: by any feed, since
  /// it may be the slower of two.
  [[nodiscard]] std::optional<bool> check_silence(duration stale_after, bool ticks_are_used, steady_time now);
  /// Whether the sender of its recording has died. Call it after `check_link`.
  [[nodiscard]] bool recording_is_dead(feed_socket::link_state link, bool held_up, steady_time now);
  /// For a link that ZeroMQ has given up. It changes the socket's descriptor.
  void reconnect();
  [[nodiscard]] feed_status status(steady_time now) const;

  feed_socket socket;
  feed_decoder decoder;
  recording_state recording;
  std::optional<steady_time> busy_since;  ///< empty if it was drained at the last turn

private:
  steady_time started_;
  steady_time recording_checked_;
  std::optional<steady_time> arrived_;  // the last tick since the last check
  std::optional<steady_time> last_tick_;
  std::uint64_t malformed_seen_ = 0;
  std::uint64_t departures_seen_ = 0;
  bool stale_ = false;
  std::uint64_t resets_ = 0;
  std::size_t examples_noted_ = 0;
  std::uint64_t departures_to_note_ = 1;
};

}  // namespace tickfit
