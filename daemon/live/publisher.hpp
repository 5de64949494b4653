#pragma once

#include "adapters/bus/estimate_socket.hpp"
#include "adapters/bus/webhook.hpp"
#include "adapters/output/latest_state.hpp"
#include "daemon/live/live_clock.hpp"
#include "daemon/live/live_settings.hpp"
#include "daemon/live/web_link.hpp"

#include <functional>
#include <set>

namespace tickfit {

/// Sends the daemon's results to its readers and its dashboard, and keeps the latest for those who come late.
class publisher final : public result_consumer {
public:
  publisher(zmq::context_t& context, const live_settings& settings, web_link& web, const live_clock& clock);

  void prepare(const solve_result& solve, result& made, std::string& text) const override;
  void take(const result& made, std::string_view text) override;
  /// For an alert that goes by the wall clock. It fell due `ago`.
  void raise(alert_kind kind, std::string_view subject, bool on, alert_reason reason = alert_reason::crossed,
             duration ago = {});
  /// The next spell of this series' staleness is owed to a restart or a history, so the webhook is not told of it.
  void excuse_staleness(const std::string& series) { excused_.insert(series); }

  /// Sends what has been waiting, and the latest state to new subscribers.
  void service();
  /// Call it ten times a second.
  void heartbeat();

  [[nodiscard]] std::uint64_t estimates_sent() const noexcept { return estimates_sent_; }
  [[nodiscard]] std::uint64_t alerts_sent() const noexcept { return latest_.alerts_taken(); }
  [[nodiscard]] webhook_counts notified() const { return webhook_ ? webhook_->counts() : webhook_counts{}; }

  estimate_socket socket;
  /// When the ticks behind a `restored` solve came, by the wall clock. Set it before the first result.
  std::function<timestamp(const solve_record&)> arrival_of_restored;

private:
  static constexpr std::int64_t most_snapshot_credit = 8192;

  void send_estimates(const solve_record& solve, std::string_view text);
  /// For an estimate that had no reader when it was made.
  void send_to_newcomers(const solve_record& solve, const estimate& fitted);
  void send_snapshots();
  void notify(const std::shared_ptr<const alert_record>& change);
  void show_on_dashboard(const result& made);

  bool curves_;
  web_link* web_;
  const live_clock* clock_;
  std::optional<webhook> webhook_;
  std::set<std::string, std::less<>> excused_;
  latest_state latest_{0};
  std::uint64_t estimates_sent_ = 0;
  std::string late_message_;
  bool looked_for_newcomers_ = false;                      // since the last service
  bool snapshots_sent_ = false;                            // since the last heartbeat
  std::vector<std::string> snapshot_prefixes_;             // of the round of snapshots that is under way, if one is
  std::string snapshots_from_;                             // its next series
  std::int64_t snapshot_credit_ = most_snapshot_credit;    // in messages
  std::set<std::size_t> dashboard_owed_;                   // the series whose latest solve found its queue full
  std::map<std::size_t, web_link::arrival> newest_marks_;  // by series, until the next heartbeat shows them
};

}  // namespace tickfit
