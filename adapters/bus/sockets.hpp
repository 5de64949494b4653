#pragma once
#include "adapters/bus/link_security.hpp"

#include <cerrno>
#include <string>
#include <string_view>
#include <zmq.hpp>

namespace tickfit {

/// Repeats a ZeroMQ call that a signal interrupted, which happens even to calls that do not block.
template <class Call> auto uninterrupted(Call call) {
  for (;;) {
    try {
      return call();
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) throw;
    }
  }
}

/// False if no frame is waiting.
[[nodiscard]] bool try_receive(zmq::socket_t& socket, zmq::message_t& frame);
/// False if the socket would have to wait.
[[nodiscard]] bool try_send(zmq::socket_t& socket, std::string_view frame);

// These two throw the usage_error that `connect` and `binding` would, and touch no socket.
void check_form(const std::string& endpoint);
void check_binding(const std::string& endpoint, const link_security& security);

/// A SUB or PULL that notices a dead peer, closes at once, and keeps all its subscriptions.
[[nodiscard]] zmq::socket_t make_receiver(zmq::context_t& context, zmq::socket_type type);

/// Throws usage_error if the endpoint is malformed. False if its host has no address now; ZeroMQ goes on looking.
bool connect(zmq::socket_t& socket, const std::string& endpoint, const link_security& security = {});

/// A socket's hold on the endpoint that it has bound. An ipc bind would delete any file at its path and
/// take over from a running publisher, so this locks the path first, and clears it away at the end.
class binding {
public:
  /// Throws usage_error if the endpoint is malformed, or off loopback with neither CURVE nor leave,
  /// and data_error if it is taken.
  binding(zmq::socket_t& socket, const std::string& endpoint, const link_security& security = {});
  ~binding();
  binding(const binding&) = delete;
  binding& operator=(const binding&) = delete;

  /// With the port filled in, if it was left to the system.
  [[nodiscard]] const std::string& endpoint() const noexcept { return endpoint_; }

private:
  void claim_path(const std::string& path);
  void release_path() noexcept;

  std::string endpoint_;
  std::string path_;  // of an ipc socket
  int lock_ = -1;
};

}  // namespace tickfit
