#pragma once
#include "adapters/bus/webhook_client.hpp"
#include "adapters/bus/webhook_message.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace tickfit {

/// Each counts alerts.
struct webhook_counts {
  std::uint64_t sent = 0;
  std::uint64_t failed = 0;   ///< their message was refused, or ran out of tries
  std::uint64_t dropped = 0;  ///< their message was full
};

/// Posts alerts to a URL, on a thread of its own. One message is under way at a time, and the alerts that come
/// meanwhile join the next. Thread-safe, and no call waits for the network.
class webhook {
public:
  /// `log` is told of failures, on that thread.
  webhook(const std::string& url, std::function<void(std::string_view)> log);
  /// What waits gets one try, of half a second at most.
  ~webhook();
  webhook(const webhook&) = delete;
  webhook& operator=(const webhook&) = delete;

  void post(std::shared_ptr<const alert_record> change);
  [[nodiscard]] webhook_counts counts() const;

private:
  using steady = std::chrono::steady_clock;

  void run();
  void deliver(const alert_bundle& bundle);
  /// Returns at once if it is stopping, and is then false.
  bool pause(steady::duration length);

  webhook_client client_;
  std::function<void(std::string_view)> log_;
  mutable std::mutex mutex_;  // guards the members below
  std::condition_variable changed_;
  alert_bundle waiting_;
  webhook_counts counts_;
  std::optional<steady::time_point> give_up_at_;  // set when it is stopping
  std::jthread thread_;
};

}  // namespace tickfit
