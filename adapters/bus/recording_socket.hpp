#pragma once
#include "adapters/bus/link_monitor.hpp"

#include <memory>
#include <optional>
#include <span>

namespace tickfit {

/// Sends a recording and loses none of it: it waits for readers before it starts, goes no faster than
/// the slowest, and stays until the end has arrived.
class recording_socket {
public:
  /// With `bind` false it connects, to a daemon that binds.
  recording_socket(zmq::context_t& context, const std::string& endpoint, bool bind, const link_security& security = {});

  /// Blocks until `readers` are connected and ticks are subscribed to, then marks the stream as a recording.
  void begin(std::size_t readers);
  /// Whether every reader so far has asked for batches by name.
  [[nodiscard]] bool readers_take_batches() const noexcept { return all_take_batches_; }

  /// Blocks while any reader is backed up. Messages that are sent together wake ZeroMQ's thread less often.
  void send(std::span<const std::string> messages);
  void send(std::string_view message);

  /// Waits, and meanwhile shows daemons that the recording is alive.
  void pause_until(std::chrono::steady_clock::time_point time);

  /// Sends the end marker, and blocks until each daemon has acknowledged it or gone.
  void end(std::uint64_t ticks);

  [[nodiscard]] const std::string& endpoint() const noexcept { return endpoint_; }

private:
  /// Handles the subscriptions that arrive within `wait`; false if none did.
  bool take_subscriptions(std::chrono::milliseconds wait);
  void send_blocking(std::string_view message);
  void repeat_marker_if_due();
  /// Looks after the subscriptions and the marker, before `messages` more are sent.
  void prepare_to_send(std::size_t messages);

  zmq::socket_t socket_;
  std::unique_ptr<link_monitor> monitor_;  // until the recording begins
  std::optional<binding> binding_;
  std::string endpoint_;
  std::size_t batch_readers_ = 0;
  std::size_t tick_subscriptions_ = 0;
  std::size_t subscriptions_ = 0;
  // Those that have yet to acknowledge the end:
  std::size_t recording_readers_ = 0;  // by the plain topic, which a proxy merges
  std::size_t daemons_ = 0;            // by the subscription that each has of its own
  bool all_take_batches_ = false;
  bool begun_ = false;
  bool ended_ = false;
  std::size_t sent_since_look_ = 0;
  std::chrono::steady_clock::time_point marker_due_;
};

}  // namespace tickfit
