#pragma once
#include "adapters/bus/link_monitor.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace tickfit {

/// A larger frame makes ZeroMQ drop the link.
inline constexpr std::int64_t max_frame_bytes = std::int64_t{1} << 20U;
/// A bound socket cannot tell such a drop from a publisher's leaving. So it takes larger frames, for its decoder to
/// refuse and count.
inline constexpr std::int64_t max_bound_frame_bytes = 64 * max_frame_bytes;

struct feed_address {
  std::string endpoint;
  bool bind = false;
  bool pull = false;  ///< a PULL rather than a SUB
  std::vector<std::string> subscriptions;
  link_security security = {};
};

/// The socket of one feed. It never blocks.
class feed_socket {
public:
  /// Views that stand until the next `receive`.
  struct message {
    std::string_view first;
    std::optional<std::string_view> second;
  };

  /// The context must outlive it.
  feed_socket(zmq::context_t& context, feed_address address);

  /// Null when nothing is waiting. Frames after the second are discarded.
  [[nodiscard]] const message* receive();

  /// Readable when `receive` is worth calling; it says nothing of messages already waiting.
  [[nodiscard]] int descriptor() const { return socket_.get(zmq::sockopt::fd); }

  enum class link_state : std::uint8_t {
    up,
    down,  ///< no publisher is connected; ZeroMQ goes on trying
    dead,  ///< ZeroMQ has given up, as after an oversized frame or a peer of the wrong type: drain, then `replace`
  };

  /// Call it a few times a second.
  [[nodiscard]] link_state check_link();
  /// False if the host that it connects to had no address at the start.
  [[nodiscard]] bool found_host() const noexcept { return found_host_; }
  /// How many publishers have left a bound socket, as of the last `check_link`.
  [[nodiscard]] std::uint64_t departures() const noexcept { return binding_ ? monitor_->departures() : 0; }
  [[nodiscard]] bool is_bound() const noexcept { return address_.bind; }
  /// Changes the descriptor.
  void replace();

  /// Replaces the subscriptions, with no lapse in those that stay.
  void subscribe(const std::vector<std::string>& prefixes);

  /// Tells a publisher of a recording that its end has arrived.
  void acknowledge_recording();

  [[nodiscard]] const std::string& endpoint() const noexcept {
    return binding_ ? binding_->endpoint() : address_.endpoint;
  }

private:
  zmq::context_t* context_;
  feed_address address_;
  std::string own_name_;  // subscribed to beside `recording`; empty if that is not
  zmq::socket_t socket_;
  std::unique_ptr<link_monitor> monitor_;
  std::optional<binding> binding_;
  bool found_host_ = true;
  zmq::message_t first_;
  zmq::message_t second_;
  zmq::message_t discarded_;
  message received_;
};

}  // namespace tickfit
