#pragma once

#include "adapters/bus/status_message.hpp"
#include "tickfit/runner/result.hpp"

#include <boost/lockfree/spsc_queue.hpp>
#include <mutex>

namespace tickfit {

/// Where the event loop meets the HTTP thread. That thread has a low priority and may be preempted at any point, so
/// the event loop never waits for it.
class web_link {
public:
  struct posting {
    daemon_status status;
    std::chrono::steady_clock::time_point at;  ///< the clock's epoch until the daemon has warmed up
  };

  struct arrival {
    result made;
    timestamp received;  ///< when its newest tick came, by the wall clock
  };

  /// For the event loop, about once a second. It is skipped if the other thread is reading.
  void post(daemon_status status) {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock)
      latest_ = {std::move(status), std::chrono::steady_clock::now()};
  }
  [[nodiscard]] posting read() const {
    const std::scoped_lock lock(mutex_);
    return latest_;
  }

  std::string http_url;  ///< empty if there is no HTTP; for the event loop alone
  /// From the event loop. They have no text and no forecasts.
  boost::lockfree::spsc_queue<arrival> results{32768};
  /// To the event loop: the series whose views are wanted.
  boost::lockfree::spsc_queue<std::size_t> view_requests{32};

private:
  mutable std::mutex mutex_;
  posting latest_;
};

}  // namespace tickfit
