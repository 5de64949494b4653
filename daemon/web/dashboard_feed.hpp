#pragma once
#include "daemon/web/dashboard_mailbox.hpp"
#include "daemon/live/latest_estimates.hpp"
#include "tickfit/engine/engine.hpp"

#include <set>

namespace tickfit {

/// The event loop's side of the dashboard: it copies what is published, and hands it over at each beat. When
/// there is too much for one beat, it goes on with the solves' digests, and hands over only the latest estimates,
/// later.
class dashboard_feed {
public:
  /// With no mailbox it does nothing.
  explicit dashboard_feed(dashboard_mailbox* mailbox) noexcept : mailbox_(mailbox) {}

  void offer(const outbox::item& published);
  /// Also takes the portraits from `made`, and asks the engine for the next.
  void beat(engine& estimator, outbox& made, const latest_estimates& latest);

private:
  dashboard_mailbox* mailbox_;
  outbox news_{false};
  std::set<std::size_t> behind_;
  std::size_t caught_up_to_ = 0;  // series take turns, so that none waits for ever
  bool skipping_ = false;         // the estimates of the last solve offered
};

}  // namespace tickfit
