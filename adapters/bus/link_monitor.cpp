#include "adapters/bus/link_monitor.hpp"

#include "adapters/text/errors.hpp"

#include <atomic>
#include <cstring>

namespace tickfit {

link_monitor::link_monitor(zmq::context_t& context, zmq::socket_t& watched)
    : watched_(watched.handle()), events_(context, zmq::socket_type::pair) {
  static std::atomic<unsigned> monitors_made = 0;
  const std::string endpoint = "inproc://monitor-" + std::to_string(++monitors_made);
  events_.set(zmq::sockopt::linger, 0);
  events_.set(zmq::sockopt::rcvhwm, 0);
  events_.connect(endpoint);
  uninterrupted([&] {
    constexpr int events = ZMQ_EVENT_LISTENING | ZMQ_EVENT_CONNECTED | ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED |
                           ZMQ_EVENT_CONNECT_RETRIED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH |
                           ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL;
    if (zmq_socket_monitor(watched_, endpoint.c_str(), events) != 0) throw zmq::error_t();
  });
}

/// ZeroMQ's I/O thread would block on a monitor with no reader.
link_monitor::~link_monitor() {
  zmq_socket_monitor(watched_, nullptr, 0);
}

bool link_monitor::update() {
  bool any = false;
  for (zmq::message_t event; try_receive(events_, event);) {
    if (!event.more()) continue;  // the second frame, which holds the address
    std::uint16_t kind = 0;
    std::memcpy(&kind, event.data(), sizeof kind);
    if (kind == ZMQ_EVENT_LISTENING) std::memcpy(&listener_, event.data<char>() + sizeof kind, sizeof listener_);
    departures_ += std::uint64_t{kind == ZMQ_EVENT_DISCONNECTED};
    if (kind == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH)
      refusal_ = "has refused our key; add the .pub of --key-file to its allow-list";
    if (kind == ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL)
      refusal_ = "failed the handshake; give --key-file and --server-key if, and only if, it has CURVE";
    awaiting_retry_ = kind == ZMQ_EVENT_DISCONNECTED;
    peers_ += int{kind == ZMQ_EVENT_CONNECTED || kind == ZMQ_EVENT_ACCEPTED} - int{awaiting_retry_};
    any = true;
  }
  return any;
}

void link_monitor::require_admission(const std::string& endpoint) const {
  if (refusal_ != nullptr) throw data_error(endpoint + ' ' + refusal_);
}

}  // namespace tickfit
