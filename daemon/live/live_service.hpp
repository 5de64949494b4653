#pragma once
#include "adapters/input/symbol_bridge.hpp"
#include "adapters/bus/estimate_socket.hpp"
#include "daemon/web/dashboard_feed.hpp"
#include "daemon/live/live_feed.hpp"
#include "daemon/live/live_journal.hpp"
#include "daemon/live/live_settings.hpp"
#include "daemon/live/silence_watch.hpp"
#include "daemon/live/status_board.hpp"
#include "daemon/live/work_lanes.hpp"

#include <set>

namespace tickfit {

/// The daemon's work, in steps that never block: messages to ticks to the engine to estimates. It decides
/// every event that the engine gets, and journals it first. An event loop calls it, all on one thread.
class live_service {
public:
  enum class feed_state : std::uint8_t { drained, has_more, held_up };

  /// Warms up from the journal. `wake` is called, on any thread, when `service_output` has work.
  /// `mailbox` is null if there is no dashboard.
  live_service(live_settings settings, zmq::context_t& context, status_board& board, dashboard_mailbox* mailbox,
               std::function<void()> wake);
  ~live_service() { lanes_.reset(); }  // their series are the engine's

  /// Handles a bounded number of one feed's messages. While a recording's estimates wait for a slow
  /// reader, or a thread's queue is full, it handles none, which pushes back on the sender.
  feed_state drain(std::size_t feed);

  /// Sends what has been waiting; true if feeds must still be held up.
  bool service_output();

  /// Looks after a feed's link and notes its silence. True if its socket, and descriptor, was replaced.
  bool check_feed(std::size_t feed);

  /// Call it ten times a second.
  void beat();
  void publish_status();
  /// Takes the settings that `read` gives, unless they are bad.
  void reload(const std::function<setting_list()>& read);
  /// Finishes the work in hand, and publishes a last status.
  void stop();

  [[nodiscard]] std::size_t feed_count() const noexcept { return feeds_.size(); }
  [[nodiscard]] int feed_descriptor(std::size_t feed) const { return feeds_[feed]->socket.descriptor(); }
  [[nodiscard]] int output_descriptor() const { return output_.descriptor(); }

private:
  using steady = std::chrono::steady_clock;

  void warm_up();
  void handle(live_feed& feed, feed_event event);
  void set_recording(live_feed& feed, bool recording);
  void end_recordings();
  void choose_policy(steady::time_point now);
  void check_symbols();
  void check_composites();
  void raise(alert_kind kind, std::string_view subject, bool on);
  void retire(symbol_id id);
  void publish_estimates();
  [[nodiscard]] bool held_up() const noexcept {
    return output_.backed_up() || lanes_->full() || (outbox_.policy == solve_policy::lossless && journal_.behind());
  }
  [[nodiscard]] daemon_status status() const;

  live_settings settings_;
  status_board* board_;
  std::uint64_t run_;
  steady::time_point started_ = steady::now();
  live_journal journal_;
  symbol_table symbols_;
  outbox outbox_;
  std::unique_ptr<work_lanes> lanes_;
  engine engine_;
  symbol_bridge bridge_{engine_};
  tick_counts warm_counts_;  // what the journal fed the engine
  estimate_socket output_;
  std::vector<std::unique_ptr<live_feed>> feeds_;
  silence_watch silence_;
  std::set<std::string> stale_composites_;
  latest_estimates latest_;
  dashboard_feed dashboard_;
  timestamp published_at_;  // in a run of messages
  std::vector<tick> ticks_;
  service_counts counts_;
  std::uint64_t shed_before_ = 0;  // at the last status
  bool snapshots_sent_ = false;    // since the last beat
  std::vector<std::uint64_t> counts_noted_;
};

}  // namespace tickfit
