#pragma once

#include "tickfit/engine/engine.hpp"
#include "tickfit/runner/result.hpp"
#include "tickfit/runner/thread_pool.hpp"
#include "tickfit/scoring/scoreboard.hpp"

#include <chrono>
#include <deque>

namespace tickfit {

/// Which of the solves that fall due are done. A fit that feeds an alert is solved all the same, unless a live worker
/// is too far behind.
enum class solve_policy : std::uint8_t {
  lossless,  ///< all, however far behind
  all,       ///< all, unless a worker falls behind
  newest,    ///< of those that wait, the newest of each series
  none,
};

/// The work that was left out.
struct skipped_work {
  std::uint64_t solves = 0;
  std::uint64_t estimates = 0;  ///< that those would have given
  std::uint64_t unchecked = 0;  ///< those of the solves that an alert reads, and that were not done for it either
  std::uint64_t ticks = 0;      ///< that a slow series lost to its full queue
};

/// How long the oldest work that is not done has waited.
struct work_delay {
  duration ordinary{};
  duration slow{};  ///< of series with a slow fit
};

using steady_time = std::chrono::steady_clock::time_point;

struct runner_options {
  /// Where series work. With none they stay on the caller's thread. It must outlive the runner.
  thread_pool* pool = nullptr;
  /// If set, the runner is live: results are taken as they come, in order only within each series, and series with a
  /// slow fit get threads of their own at a low priority. It is called on any thread when `collect` has work.
  std::function<void()> wake = {};
  scoreboard* scores = nullptr;
  /// To split a run among processes that each read all of its input: this one works on every `shares`th series, from
  /// the one at `share`. The results' positions are those of a single run.
  std::size_t share = 0;
  std::size_t shares = 1;
  /// By which a live runner measures delay. It is called on any thread.
  std::function<steady_time()> now = std::chrono::steady_clock::now;
  /// Promises that the policy will always be `none`, so that no fit need be kept for a later solve to hold.
  bool closing_only = false;
};

/// The one place where series meet threads. It has an engine for each variant of the settings, which hands out ticks
/// on the caller's thread, while each series works on the pool. Unless it is live, results are taken in the order that
/// one thread would give, in bounded memory. Only one thread may call it.
class runner {
public:
  /// The consumer must outlive it. Throws as `engine` does.
  runner(std::span<const engine_settings> variants, result_consumer& consumer, runner_options options = {});
  /// Work that has not begun is dropped.
  ~runner();
  runner(const runner&) = delete;
  runner& operator=(const runner&) = delete;

  /// Gives every variant each event of the source and then the end, reading ahead on the pool. It takes the input in
  /// rounds, and within a round one variant after the other.
  void run(event_source& source);

  // A live caller drives the first variant itself, through its `apply`.
  [[nodiscard]] engine& first_engine() noexcept { return engines_.front(); }
  /// Starts waiting work, and gives the consumer what is ready. It never waits, and rethrows what stopped a series.
  /// Waking a slow worker costs more than its ticks, so that is put off unless `start_slow`. Live series on the
  /// caller's thread work at once while they keep up. Otherwise their work is queued, and each call does a little of
  /// it.
  void collect(bool start_slow = true);
  /// Returns when all work is done and its results are taken.
  void drain();
  /// The same, but it gives up at the deadline.
  void drain_until(steady_time deadline);
  /// The same, but for live series with a slow fit.
  void drain_all_but_slow();
  /// The results of live work that is posted meanwhile are thrown away. All but slow work must be done when it ends.
  void set_muted(bool muted) noexcept;
  /// Applies to the work that starts from now on.
  void set_policy(solve_policy policy) noexcept;

  /// Whether series on the caller's thread have results for `collect`.
  [[nodiscard]] bool has_results() const noexcept;
  /// Ticks and other steps of work that are not done, or whose results have not been collected.
  [[nodiscard]] std::size_t queued() const noexcept { return queued_; }
  /// Whether a live caller should stop applying events for now. Slow series ask that only of a lossless one.
  [[nodiscard]] bool full() const noexcept;
  [[nodiscard]] skipped_work skipped() const noexcept;
  [[nodiscard]] work_delay delay() const;

private:
  class variant_scheduler;
  struct workers;
  struct round_end {
    std::uint64_t position;
    std::optional<double> progress;
    std::uint64_t ticks;
  };

  void apply_round(std::span<const event> events, std::optional<double> progress);
  void wait_for_a_job();
  void wait_until_queued(std::size_t most, steady_time deadline = steady_time::max());
  void deliver_live(bool start_slow);
  void deliver_in_order(std::uint64_t turn);
  void end_rounds_before(std::uint64_t position);
  void deliver(const result& made, std::string_view text);

  result_consumer* consumer_;
  runner_options options_;
  solve_policy policy_ = solve_policy::lossless;
  std::uint64_t position_ = 0;  // of the last step of work posted
  std::size_t queued_ = 0;
  bool muted_ = false;
  std::uint64_t muted_until_ = 0;  // a position
  std::deque<round_end> round_ends_;
  std::vector<std::unique_ptr<variant_scheduler>> schedulers_;
  std::vector<engine> engines_;
  std::unique_ptr<workers> workers_;  // It is destroyed first, since its jobs use the engines' series.
};

}  // namespace tickfit
