#pragma once
#include "adapters/zeromq/sockets.hpp"

#include <optional>
#include <vector>

namespace tickfit {

/// A larger frame makes ZeroMQ drop the link.
inline constexpr std::int64_t max_frame_bytes = std::int64_t{1} << 20U;

struct feed_address {
  std::string endpoint;
  bool bind = false;
  std::vector<std::string> subscriptions;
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
  ~feed_socket();
  feed_socket(const feed_socket&) = delete;
  feed_socket& operator=(const feed_socket&) = delete;

  /// Empty when nothing is waiting. Frames after the second are discarded.
  [[nodiscard]] std::optional<message> receive();

  /// Readable when `receive` is worth calling; it says nothing of messages already waiting.
  [[nodiscard]] int descriptor() const { return socket_.get(zmq::sockopt::fd); }

  enum class link_state : std::uint8_t {
    up,
    down,  ///< no publisher is connected; ZeroMQ goes on trying
    dead,  ///< ZeroMQ has given up, as after an oversized frame or a peer of the wrong type: drain, then `replace`
  };

  /// Call it a few times a second.
  [[nodiscard]] link_state check_link();
  /// Changes the descriptor.
  void replace();

  /// Tells a publisher of a recording that its end has arrived.
  void acknowledge_recording();

  [[nodiscard]] const std::string& endpoint() const noexcept {
    return binding_ ? binding_->endpoint() : address_.endpoint;
  }

private:
  void open();
  /// Due before the monitor closes: ZeroMQ's I/O thread would block on one with no reader.
  void stop_monitor() noexcept;

  zmq::context_t* context_;
  feed_address address_;
  zmq::socket_t monitor_;
  zmq::socket_t socket_;
  std::optional<binding> binding_;
  zmq::message_t first_;
  zmq::message_t second_;
  zmq::message_t discarded_;
  int peers_ = 0;
  bool awaiting_retry_ = false;
};

}  // namespace tickfit
