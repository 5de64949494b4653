#pragma once
#include "adapters/bus/link_monitor.hpp"
#include "adapters/bus/topic_filter.hpp"

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

namespace tickfit {

/// The daemon's XPUB. It never blocks. Live, a reader that falls behind loses messages and holds up
/// nobody; lossless, what cannot be sent waits here, and the caller must stop making more.
class estimate_socket {
public:
  estimate_socket(zmq::context_t& context, const std::string& endpoint, const link_security& security = {});

  void set_lossless(bool lossless) noexcept { lossless_ = lossless; }
  void send(std::string_view message);
  /// For a message that the next of its kind will replace: it never waits.
  void send_if_possible(std::string_view message);

  [[nodiscard]] bool backed_up() const noexcept { return !backlog_.empty(); }
  /// Sends what has been waiting, as far as it can, and takes in subscriptions.
  void service();

  /// The prefixes that readers have subscribed to since the last call.
  [[nodiscard]] std::vector<std::string> take_subscriptions() { return std::exchange(subscriptions_, {}); }
  [[nodiscard]] bool has_subscriptions() const noexcept { return !subscriptions_.empty(); }
  /// What some reader is subscribed to, as of the last `service`. Any thread may call it.
  [[nodiscard]] std::shared_ptr<const topic_filter> wanted() const;

  /// Call it a few times a second.
  void count_readers() { monitor_.update(); }
  [[nodiscard]] std::size_t readers() const noexcept { return static_cast<std::size_t>(std::max(0, monitor_.peers())); }
  /// The messages at which a reader began to lose. ZeroMQ does not tell how many more it loses before it has room.
  [[nodiscard]] std::uint64_t dropped() const noexcept { return dropped_; }

  [[nodiscard]] int descriptor() const { return socket_.get(zmq::sockopt::fd); }
  [[nodiscard]] const std::string& endpoint() const noexcept { return binding_.endpoint(); }

private:
  /// False if it has to wait.
  [[nodiscard]] bool send_now(std::string_view message);
  /// True if that changes the prefixes.
  [[nodiscard]] bool follow_subscription(bool subscribes, std::string_view prefix);

  zmq::socket_t socket_;
  link_monitor monitor_;
  binding binding_;
  bool lossless_ = false;
  std::uint64_t dropped_ = 0;
  std::deque<std::string> backlog_;
  std::vector<std::string> subscriptions_;
  std::set<std::string> prefixes_;  // that have a reader
  bool has_lost_track_ = false;     // of so many prefixes, and so takes every topic as wanted
  mutable std::mutex wanted_mutex_;
  std::shared_ptr<const topic_filter> wanted_ = std::make_shared<const topic_filter>(std::vector<std::string>{});
};

}  // namespace tickfit
