#include "adapters/zeromq/feed_socket.hpp"

#include "adapters/wire/topics.hpp"

#include <atomic>
#include <cstring>

namespace tickfit {

feed_socket::feed_socket(zmq::context_t& context, feed_address address)
    : context_(&context), address_(std::move(address)) {
  open();
}

feed_socket::~feed_socket() {
  stop_monitor();
}

void feed_socket::open() {
  constexpr int queued_messages = 4096;
  socket_ = make_subscriber(*context_);
  socket_.set(zmq::sockopt::maxmsgsize, max_frame_bytes);
  socket_.set(zmq::sockopt::rcvhwm, queued_messages);
  for (const std::string& prefix : address_.subscriptions) socket_.set(zmq::sockopt::subscribe, prefix);

  static std::atomic<unsigned> monitors_made = 0;
  const std::string monitor_endpoint = "inproc://monitor-" + std::to_string(++monitors_made);
  monitor_ = zmq::socket_t(*context_, zmq::socket_type::pair);
  monitor_.set(zmq::sockopt::linger, 0);
  monitor_.set(zmq::sockopt::rcvhwm, 0);
  monitor_.connect(monitor_endpoint);
  uninterrupted([&] {
    constexpr int events =
        ZMQ_EVENT_CONNECTED | ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_CONNECT_RETRIED;
    if (zmq_socket_monitor(socket_.handle(), monitor_endpoint.c_str(), events) != 0) throw zmq::error_t();
  });
  if (address_.bind) {
    binding_.emplace(socket_, address_.endpoint);
  } else {
    connect(socket_, address_.endpoint);
  }
}

void feed_socket::stop_monitor() noexcept {
  zmq_socket_monitor(socket_.handle(), nullptr, 0);
}

std::optional<feed_socket::message> feed_socket::receive() {
  if (!try_receive(socket_, first_)) return std::nullopt;
  if (!first_.more() || !try_receive(socket_, second_)) return message{first_.to_string_view(), std::nullopt};
  for (bool more = second_.more(); more;) more = try_receive(socket_, discarded_) && discarded_.more();
  return message{first_.to_string_view(), second_.to_string_view()};
}

feed_socket::link_state feed_socket::check_link() {
  // A living link follows a disconnection with a retry at once; this one has had until now to do so.
  // The publishers of a bound socket redial by themselves.
  bool dead = awaiting_retry_ && !binding_;
  for (zmq::message_t event; try_receive(monitor_, event);) {
    if (!event.more()) continue;  // the second frame, which holds the address
    std::uint16_t kind = 0;
    std::memcpy(&kind, event.data(), sizeof kind);
    awaiting_retry_ = kind == ZMQ_EVENT_DISCONNECTED;
    peers_ += int{kind == ZMQ_EVENT_CONNECTED || kind == ZMQ_EVENT_ACCEPTED} - int{awaiting_retry_};
    dead = false;
  }
  if (dead) return link_state::dead;
  return peers_ > 0 ? link_state::up : link_state::down;
}

void feed_socket::replace() {
  stop_monitor();
  awaiting_retry_ = false;
  open();
}

void feed_socket::acknowledge_recording() {
  socket_.set(zmq::sockopt::unsubscribe, topics::recording);
  socket_.set(zmq::sockopt::subscribe, topics::recording);
}

}  // namespace tickfit
