#include "adapters/bus/estimate_socket.hpp"

namespace tickfit {
namespace {

zmq::socket_t make_publisher(zmq::context_t& context) {
  constexpr int queued_messages = 65536;  // a solve of every fit of every series at once
  constexpr int linger_ms = 1000;
  constexpr std::int64_t max_subscription_bytes = 8192;
  zmq::socket_t socket(context, zmq::socket_type::xpub);
  socket.set(zmq::sockopt::sndhwm, queued_messages);
  socket.set(zmq::sockopt::xpub_verbose, 1);    // or a second reader of a topic would go unseen
  socket.set(zmq::sockopt::xpub_nodrop, true);  // or a full reader would go unseen
  socket.set(zmq::sockopt::linger, linger_ms);
  socket.set(zmq::sockopt::maxmsgsize, max_subscription_bytes);
  socket.set(zmq::sockopt::tcp_keepalive, 1);
  return socket;
}

}  // namespace

estimate_socket::estimate_socket(zmq::context_t& context, const std::string& endpoint, const link_security& security)
    : socket_(make_publisher(context)), monitor_(context, socket_), binding_(socket_, endpoint, security) {}

bool estimate_socket::send_now(std::string_view message) {
  if (try_send(socket_, message)) return true;
  if (lossless_) return false;
  ++dropped_;
  socket_.set(zmq::sockopt::xpub_nodrop, false);
  static_cast<void>(try_send(socket_, message));
  socket_.set(zmq::sockopt::xpub_nodrop, true);
  return true;
}

void estimate_socket::send(std::string_view message) {
  if (backed_up() || !send_now(message)) backlog_.emplace_back(message);
}

void estimate_socket::send_if_possible(std::string_view message) {
  static_cast<void>(send_now(message));
}

void estimate_socket::service() {
  while (backed_up() && send_now(backlog_.front())) backlog_.pop_front();
  constexpr std::size_t most_kept = 16384;
  bool changed = false;
  for (zmq::message_t event; try_receive(socket_, event);) {
    const std::string_view text = event.to_string_view();
    const bool subscribes = text.starts_with('\1');
    if (!subscribes && !text.starts_with('\0')) continue;
    changed = follow_subscription(subscribes, text.substr(1)) || changed;
    if (!subscribes) continue;
    if (subscriptions_.size() == most_kept) subscriptions_ = {""};  // which covers them all
    subscriptions_.emplace_back(text.substr(1));
  }
  if (!changed) return;
  auto filter = std::make_shared<const topic_filter>(std::vector(prefixes_.begin(), prefixes_.end()));
  const std::scoped_lock lock(wanted_mutex_);
  wanted_.swap(filter);
}

/// ZeroMQ passes on the end of a subscription only when its last reader has gone.
bool estimate_socket::follow_subscription(bool subscribes, std::string_view prefix) {
  constexpr std::size_t most_followed = 1024;
  if (has_lost_track_) return false;
  if (!subscribes) return prefixes_.erase(std::string(prefix)) > 0;
  if (!prefixes_.emplace(prefix).second) return false;
  has_lost_track_ = prefixes_.size() > most_followed;
  if (has_lost_track_) prefixes_ = {""};
  return true;
}

std::shared_ptr<const topic_filter> estimate_socket::wanted() const {
  const std::scoped_lock lock(wanted_mutex_);
  return wanted_;
}

}  // namespace tickfit
