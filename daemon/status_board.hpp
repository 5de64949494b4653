#pragma once
#include "adapters/wire/status_message.hpp"

#include <mutex>

namespace tickfit {

/// Where the event loop posts its status, about once a second, for any thread to read.
class status_board {
public:
  struct posting {
    daemon_status status;
    std::chrono::steady_clock::time_point at;  ///< the clock's epoch until the daemon has warmed up
  };

  void post(daemon_status status) {
    const std::scoped_lock lock(mutex_);
    latest_ = {std::move(status), std::chrono::steady_clock::now()};
  }

  [[nodiscard]] posting read() const {
    const std::scoped_lock lock(mutex_);
    return latest_;
  }

private:
  mutable std::mutex mutex_;
  posting latest_;
};

}  // namespace tickfit
