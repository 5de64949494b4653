#pragma once

#include "adapters/bus/feed_merger.hpp"
#include "daemon/live/checkpointer.hpp"
#include "daemon/live/live_feed.hpp"
#include "daemon/live/live_journal.hpp"
#include "daemon/live/live_log.hpp"
#include "daemon/live/memory_plan.hpp"
#include "daemon/live/reload_filler.hpp"
#include "daemon/live/symbol_health.hpp"
#include "tickfit/runner/runner.hpp"

namespace tickfit {

/// The daemon's work, in steps that never block: feeds give events, which are journalled and applied, and the results
/// are published. An event loop or a simulation calls it, all on one thread. It reads no time but its clock's.
class live_service {
public:
  enum class feed_state : std::uint8_t { drained, has_more, held_up };

  /// Warms up from the journal, and then from the `history` if there is one, while it reads and journals
  /// the feeds. `wake` is called, on any thread, when
  /// `service_output` has work. The clock must outlive it.
  live_service(live_settings settings, event_source* history, zmq::context_t& context, web_link& web,
               std::function<void()> wake, const live_clock& clock);

  /// Handles a bounded number of one feed's messages. While a recording's estimates wait for a slow
  /// reader, or a worker's queue is full, it handles none, which pushes back on the sender.
  feed_state drain(std::size_t feed);
  /// Sends what has been waiting; true if feeds must still be held up.
  bool service_output();
  /// Looks after a feed's link and notes its silence. True if its socket, and descriptor, was replaced.
  bool check_feed(std::size_t feed);
  /// Call it ten times a second.
  void heartbeat();
  void publish_status();
  /// Takes the settings that `read` gives, unless they are bad.
  void reload(const std::function<setting_list()>& read);
  /// Gives the work in hand and a checkpoint a second to finish, closes the journal, and publishes a last status.
  void stop();

  [[nodiscard]] daemon_status status() const;
  [[nodiscard]] std::size_t feed_count() const noexcept { return feeds_.size(); }
  [[nodiscard]] int feed_descriptor(std::size_t feed) const { return feeds_[feed]->socket.descriptor(); }
  [[nodiscard]] int output_descriptor() const { return publisher_.socket.descriptor(); }

private:
  /// What the feeds send during the warm-up. Their symbols are numbered apart, since the engine's come and go.
  struct early_input {
    symbol_table symbols;
    std::vector<event> events = {};
    std::size_t ticks = 0;
    steady_time read_at = {};
    steady_time flushed_at = {};
  };

  void start(event_source* history);
  void read_while_warming();
  void keep_for_later(const event& next);
  /// Takes the next step of a checkpoint, or of filling a reload's windows.
  void do_background_work();
  void apply(const event& next);
  void handle(std::size_t feed, const feed_message& message, timestamp received);
  /// Applies `ticks_`, as the merger gave them.
  void apply_merged(bool after_gap);
  /// Applies the ticks that by `now` have waited long enough for those before them.
  void release_held(timestamp now = latest_time);
  /// Call it when a feed's recording has begun or ended.
  void follow_recording(const live_feed& feed, std::string_view what);
  void end_recordings();
  void choose_policy(steady_time now);
  /// `names` are the symbols as they were numbered.
  void retire(std::span<const symbol_id> ids, std::span<const std::string> names);
  void collect(bool start_slow);
  [[nodiscard]] bool held_up() const noexcept {
    return publisher_.socket.backed_up() || runner_.full() || (policy_ == solve_policy::lossless && journal_.behind());
  }

  live_settings settings_;
  memory_plan memory_;
  web_link* web_;
  std::uint64_t run_;
  const live_clock* clock_;
  steady_time started_ = clock_->steady();
  timestamp started_at_ = clock_->wall();
  duration warm_up_length_{};
  std::optional<timestamp> last_heard_;  // by the daemon before
  std::unique_ptr<early_input> early_;   // null once it is warm
  live_journal journal_;
  publisher publisher_;
  std::unique_ptr<thread_pool> pool_;
  runner runner_;
  engine* engine_;
  std::vector<std::unique_ptr<live_feed>> feeds_;
  feed_merger merger_;
  symbol_health health_;
  checkpointer checkpoints_;
  reload_filler filler_;
  solve_policy policy_ = solve_policy::all;
  event splits_;  // of the config
  event ticks_;
  timestamp published_at_;  // in a run of messages
  std::optional<steady_time> held_up_since_;
  service_counts counts_;
  skipped_work skipped_in_warm_up_;
  std::uint64_t shed_before_ = 0;  // at the last status
  growth_log counts_logged_;
};

}  // namespace tickfit
