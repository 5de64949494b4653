#pragma once
#include "daemon/web/dashboard_mailbox.hpp"
#include "daemon/web/series_store.hpp"
#include "daemon/web/http_site.hpp"

namespace tickfit {

/// Answers requests for a series' page, which must wait for a portrait from the series' own thread. However
/// many ask, a series is drawn at most twice a second. Not thread-safe.
class portrait_desk {
public:
  portrait_desk(dashboard_mailbox& mailbox, const series_store& store) noexcept : mailbox_(&mailbox), store_(&store) {}

  [[nodiscard]] http_response ask(std::size_t series_index);
  void deliver(const series_portrait& portrait);
  /// Gives up on portraits that are late, and forgets answers that are old. Call it often.
  void tidy();

private:
  using steady = std::chrono::steady_clock;

  struct order {
    steady::time_point until;
    std::optional<http_response> answer;
    std::vector<http_reply> waiting;
  };

  dashboard_mailbox* mailbox_;
  const series_store* store_;
  std::map<std::size_t, order> orders_;  // by series
};

}  // namespace tickfit
