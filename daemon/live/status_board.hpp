#pragma once
#include "adapters/bus/status_message.hpp"

#include <mutex>

namespace tickfit {

/// Where the event loop posts its status, about once a second, for any thread to read.
class status_board {
public:
  struct posting {
    daemon_status status;
    std::chrono::steady_clock::time_point at;  ///< the clock's epoch until the daemon has warmed up
  };

  /// Never waits: a reader of low priority may be preempted while it holds the lock. Then this posting is skipped.
  void post(daemon_status status) {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock)
      latest_ = {std::move(status), std::chrono::steady_clock::now()};
  }

  [[nodiscard]] posting read() const {
    const std::scoped_lock lock(mutex_);
    return latest_;
  }

  std::string http_url;  ///< where it is shown, if anywhere; for the event loop's thread alone

private:
  mutable std::mutex mutex_;
  posting latest_;
};

}  // namespace tickfit
