#pragma once
#include "adapters/bus/feed_config.hpp"
#include "adapters/bus/feed_decoder.hpp"
#include "adapters/bus/status_message.hpp"

namespace tickfit {

/// One feed of the daemon: its socket, its decoder and its health.
class live_feed {
public:
  using steady = std::chrono::steady_clock;

  live_feed(zmq::context_t& context, const feed_input& input, symbol_table& symbols);

  /// Replaces `ticks` with those of the next message; empty if none is waiting.
  [[nodiscard]] std::optional<feed_message> next(timestamp received, std::vector<tick>& ticks) {
    const auto message = socket.receive();
    if (!message) return std::nullopt;
    ticks.clear();
    return decoder.decode(message->first, message->second, received, ticks);
  }

  /// Call it after a run of `next`.
  void note_turn(bool had_ticks, bool drained, steady::time_point now);
  /// Whether it is stale, if that has just changed.
  [[nodiscard]] std::optional<bool> check_silence(duration stale_after);
  /// For a link that ZeroMQ has given up. It changes the socket's descriptor.
  void reconnect();
  [[nodiscard]] feed_status status() const;

  feed_socket socket;
  feed_decoder decoder;
  bool recording = false;
  bool recording_ends = false;                   ///< once its estimates are out
  std::optional<steady::time_point> busy_since;  ///< empty if it was drained at the last turn

private:
  steady::time_point started_ = steady::now();
  std::optional<steady::time_point> last_tick_;
  bool stale_ = false;
  std::uint64_t resets_ = 0;
  std::size_t examples_noted_ = 0;
  std::uint64_t departures_to_note_ = 1;
};

}  // namespace tickfit
