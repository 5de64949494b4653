#pragma once
#include "daemon/live/outbox.hpp"

#include <deque>
#include <mutex>

namespace tickfit {

/// Where the event loop and the dashboard's thread meet. News goes one way, and requests for portraits the other.
class dashboard_mailbox {
public:
  /// The most requests that wait.
  static constexpr std::size_t most_wanted = 32;

  /// For the event loop, which never waits: it does nothing if the other thread holds the lock. Takes `news`,
  /// unless the last has not been collected, and returns up to `most` of the series that are wanted.
  std::vector<std::size_t> exchange(outbox& news, std::size_t most) {
    std::vector<std::size_t> taken;
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return taken;
    if (news_.empty() && news_.portraits.empty()) std::swap(news_, news);
    for (; taken.size() < most && !wanted_.empty(); wanted_.pop_front()) taken.push_back(wanted_.front());
    return taken;
  }

  /// `into` must be empty.
  void collect(outbox& into) {
    const std::scoped_lock lock(mutex_);
    std::swap(news_, into);
  }

  /// False if too many wait.
  [[nodiscard]] bool want(std::size_t series_index) {
    const std::scoped_lock lock(mutex_);
    if (wanted_.size() == most_wanted) return false;
    wanted_.push_back(series_index);
    return true;
  }

private:
  std::mutex mutex_;
  outbox news_{false};
  std::deque<std::size_t> wanted_;
};

}  // namespace tickfit
