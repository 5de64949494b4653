#include "adapters/bus/recording_socket.hpp"

#include "adapters/output/topics.hpp"
#include "adapters/text/errors.hpp"

#include <fmt/core.h>
#include <thread>
#include <utility>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

std::string begin_marker() {
  return fmt::format(R"({}{{"v":1,"state":"begin"}})", topics::recording);
}

bool overlaps(std::string_view prefix, std::string_view topic) noexcept {
  return prefix.starts_with(topic) || topic.starts_with(prefix);
}

}  // namespace

recording_socket::recording_socket(zmq::context_t& context, const std::string& endpoint, bool bind,
                                   const link_security& security)
    : socket_(context, zmq::socket_type::xpub), monitor_(std::make_unique<link_monitor>(context, socket_)),
      endpoint_(endpoint) {
  socket_.set(zmq::sockopt::xpub_nodrop, true);
  socket_.set(zmq::sockopt::xpub_verboser, true);
  socket_.set(zmq::sockopt::linger, 0);  // until the end is sent, so that a failure can exit
  if (bind) {
    endpoint_ = binding_.emplace(socket_, endpoint, security).endpoint();
  } else {
    socket_.set(zmq::sockopt::immediate, true);  // so that a daemon that goes takes its subscriptions along
    if (!connect(socket_, endpoint, security)) throw data_error(endpoint + ": the name has no address");
  }
}

void recording_socket::begin(std::size_t readers) {
  for (bool settled = false; !settled;) {
    const bool quiet = !take_subscriptions(50ms);  // a reader's subscriptions come one by one
    const bool changed = monitor_->update();
    const bool enough_peers =
        std::cmp_greater_equal(monitor_->peers(), readers) && batch_readers_ + tick_subscriptions_ >= readers;
    settled = quiet && !changed && (enough_peers || daemons_ >= readers);  // the latter behind a proxy
    if (!binding_) monitor_->require_admission(endpoint_);
  }
  all_take_batches_ = std::cmp_greater_equal(batch_readers_, monitor_->peers());
  monitor_.reset();
  begun_ = true;
  repeat_marker_if_due();
}

void recording_socket::repeat_marker_if_due() {
  if (std::chrono::steady_clock::now() < marker_due_) return;
  send_blocking(begin_marker());
  marker_due_ = std::chrono::steady_clock::now() + 1s;
}

void recording_socket::pause_until(std::chrono::steady_clock::time_point time) {
  while (marker_due_ < time) {
    std::this_thread::sleep_until(marker_due_);
    repeat_marker_if_due();
  }
  std::this_thread::sleep_until(time);
}

void recording_socket::prepare_to_send(std::size_t messages) {
  constexpr std::size_t messages_between_looks = 64;
  sent_since_look_ += messages;
  if (sent_since_look_ >= messages_between_looks) {
    sent_since_look_ = 0;
    take_subscriptions(0ms);
  }
  repeat_marker_if_due();
}

void recording_socket::send(std::span<const std::string> messages) {
  prepare_to_send(messages.size());
  for (const std::string& message : messages) send_blocking(message);
}

void recording_socket::send(std::string_view message) {
  prepare_to_send(1);
  send_blocking(message);
}

void recording_socket::send_blocking(std::string_view message) {
  uninterrupted([&] { return socket_.send(zmq::buffer(message), zmq::send_flags::none); });
}

void recording_socket::end(std::uint64_t ticks) {
  take_subscriptions(0ms);
  ended_ = true;
  send_blocking(fmt::format(R"({}{{"v":1,"state":"end","ticks":{}}})", topics::recording, ticks));
  const std::size_t& awaited = daemons_ > 0 ? daemons_ : recording_readers_;
  while (awaited > 0) take_subscriptions(1s);
  // Over ipc, closing can lose what a backed-up reader has yet to read, and other readers send no word.
  const bool others_may_lose = endpoint_.starts_with("ipc://") && !readers_take_batches();
  while (others_may_lose && subscriptions_ > 0 && take_subscriptions(10s)) {
  }
  socket_.set(zmq::sockopt::linger, binding_ || subscriptions_ > 0 ? -1 : 0);
}

bool recording_socket::take_subscriptions(std::chrono::milliseconds wait) {
  zmq::pollitem_t item{socket_.handle(), 0, ZMQ_POLLIN, 0};
  if (uninterrupted([&] { return zmq::poll(&item, 1, wait); }) == 0) return false;
  for (zmq::message_t event; try_receive(socket_, event);) {
    if (event.empty()) continue;
    const bool subscribes = event.to_string_view().front() == 1;
    const std::string_view prefix = event.to_string_view().substr(1);
    const auto count = [subscribes](std::size_t& tally) {
      tally = subscribes ? tally + 1 : tally - std::min<std::size_t>(tally, 1);
    };
    count(subscriptions_);
    if (prefix.starts_with(topics::recording)) {
      if (!(ended_ && subscribes)) count(prefix == topics::recording ? recording_readers_ : daemons_);
      if (subscribes && begun_ && !ended_) send_blocking(begin_marker());
    } else if (prefix.starts_with(topics::batch)) {
      count(batch_readers_);
    } else if (overlaps(prefix, topics::tick)) {
      count(tick_subscriptions_);
    }
  }
  return true;
}

}  // namespace tickfit
