#pragma once
#include "adapters/bus/sockets.hpp"

namespace tickfit {

/// Follows a socket's connections, of which ZeroMQ tells nobody else. Make it before the socket
/// connects or binds, and destroy it before the socket.
class link_monitor {
public:
  link_monitor(zmq::context_t& context, zmq::socket_t& watched);
  ~link_monitor();
  link_monitor(const link_monitor&) = delete;
  link_monitor& operator=(const link_monitor&) = delete;

  /// Takes in the events so far; false if there were none.
  bool update();

  [[nodiscard]] int peers() const noexcept { return peers_; }
  [[nodiscard]] std::uint64_t departures() const noexcept { return departures_; }
  /// The descriptor on which a bound socket listens.
  [[nodiscard]] int listener() const noexcept { return listener_; }
  /// Whether the last event was a disconnection, with no retry after it.
  [[nodiscard]] bool awaiting_retry() const noexcept { return awaiting_retry_; }
  /// Throws data_error if the side that it connects to has refused our key, or our having one or none.
  void require_admission(const std::string& endpoint) const;

private:
  void* watched_;
  zmq::socket_t events_;
  int peers_ = 0;
  std::int32_t listener_ = -1;
  std::uint64_t departures_ = 0;
  bool awaiting_retry_ = false;
  const char* refusal_ = nullptr;
};

}  // namespace tickfit
