#include "adapters/bus/feed_socket.hpp"

#include "adapters/bus/connection_limit.hpp"
#include "adapters/output/topics.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <random>
#include <set>

namespace tickfit {

feed_socket::feed_socket(zmq::context_t& context, feed_address address)
    : context_(&context), address_(std::move(address)) {
  // A proxy merges equal subscriptions, so only one of its own tells a recording's publisher of this daemon.
  if (std::random_device entropy; std::ranges::count(address_.subscriptions, topics::recording) > 0)
    own_name_ = fmt::format("{}{:08x}{:08x}", topics::recording, entropy(), entropy());
  replace();
}

void feed_socket::replace() {
  constexpr int queued_messages = 4096;
  monitor_.reset();
  socket_ = make_receiver(*context_, address_.pull ? zmq::socket_type::pull : zmq::socket_type::sub);
  socket_.set(zmq::sockopt::maxmsgsize, address_.bind ? max_bound_frame_bytes : max_frame_bytes);
  socket_.set(zmq::sockopt::rcvhwm, queued_messages);
  if (!address_.pull) {
    for (const std::string& prefix : address_.subscriptions) socket_.set(zmq::sockopt::subscribe, prefix);
    if (!own_name_.empty()) socket_.set(zmq::sockopt::subscribe, own_name_);
  }
  monitor_ = std::make_unique<link_monitor>(*context_, socket_);
  if (address_.bind) {
    binding_.emplace(socket_, address_.endpoint, address_.security);
    monitor_->update();
    favour_listener(monitor_->listener());
  } else {
    found_host_ = connect(socket_, address_.endpoint, address_.security);
  }
}

const feed_socket::message* feed_socket::receive() {
  if (!try_receive(socket_, first_)) return nullptr;
  received_.first = first_.to_string_view();
  received_.second.reset();
  if (!first_.more() || !try_receive(socket_, second_)) return &received_;
  for (bool more = second_.more(); more;) more = try_receive(socket_, discarded_) && discarded_.more();
  received_.second = second_.to_string_view();
  return &received_;
}

feed_socket::link_state feed_socket::check_link() {
  // A living link follows a disconnection with a retry at once; this one has had since the last call.
  // The publishers of a bound socket redial by themselves.
  if (!monitor_->update() && monitor_->awaiting_retry() && !binding_) return link_state::dead;
  return monitor_->peers() > 0 || address_.security.in_process ? link_state::up : link_state::down;
}

void feed_socket::subscribe(const std::vector<std::string>& prefixes) {
  if (address_.pull) return;
  const std::set<std::string> before(address_.subscriptions.begin(), address_.subscriptions.end());
  const std::set<std::string> after(prefixes.begin(), prefixes.end());
  for (const std::string& prefix : after) {
    if (!before.contains(prefix)) socket_.set(zmq::sockopt::subscribe, prefix);
  }
  for (const std::string& prefix : before) {
    if (!after.contains(prefix)) socket_.set(zmq::sockopt::unsubscribe, prefix);
  }
  address_.subscriptions = prefixes;
}

void feed_socket::acknowledge_recording() {
  if (address_.pull || own_name_.empty()) return;
  for (const std::string_view prefix : {topics::recording, std::string_view{own_name_}}) {
    socket_.set(zmq::sockopt::unsubscribe, prefix);
    socket_.set(zmq::sockopt::subscribe, prefix);
  }
}

}  // namespace tickfit
