#pragma once

#include "runner/result_batch.hpp"
#include "runner/shedding.hpp"
#include "tickfit/runner/runner.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <unordered_set>

namespace tickfit {

/// What a worker's series read and write while they run.
struct workspace {
  solve_policy policy = solve_policy::lossless;
  std::uint64_t position = 0;  ///< of the task in hand
  bool superseded = false;     ///< a later solve of that task's series is queued
  bool checks_alerts = true;   ///< in the solves that are skipped
  /// A live worker ends its job with the first solve after this. Empty until a solve sets it.
  std::optional<steady_time> turn_ends;
  bool out_of_time = false;
  result_batch results;
  skipped_work skipped;
};

/// Tells the runner's thread that a job has ended.
struct job_signal {
  std::mutex mutex;
  std::condition_variable ended;
  std::function<void()> wake;  ///< set if the runner is live
  std::function<steady_time()> now;
  std::atomic<bool> stopping = false;
};

/// The queue of some series' tasks, which one job at a time runs. Every call is for the runner's thread.
/// The job shares nothing with it: `start` hands over the tasks and the workspace, and `finish` takes them back.
class worker {
public:
  static constexpr std::size_t most_queued = std::size_t{1} << 18U;
  /// A slow worker holds up no live feed, so its queue has to outlast many solves.
  static constexpr std::size_t most_queued_if_slow = std::size_t{1} << 21U;
  static constexpr std::size_t block_tasks = 2048;
  static constexpr std::uint64_t no_position = UINT64_MAX;
  static constexpr std::size_t cache_line = 64;

  /// A job ends early once it has `batch_bytes` of results. The pool and the signal must outlive it. With no pool, its
  /// jobs are run by `run_here`.
  worker(thread_pool* pool, job_signal& signal, std::size_t batch_bytes, bool is_slow)
      : slow(is_slow), pool_(pool), signal_(&signal), batch_bytes_(batch_bytes) {}
  /// `stopping` must be set. It waits for the job in hand.
  ~worker();
  worker(const worker&) = delete;
  worker& operator=(const worker&) = delete;

  /// Returns the task as it waits, which stays where it is until a job starts.
  series_task& post(const series_task& task, std::uint64_t position) {
    if (waiting_.empty() || waiting_.back().tasks.size() == block_tasks) [[unlikely]]
      add_block();
    std::vector<queued_task>& tasks = waiting_.back().tasks;
    // Another core read this memory last, and getting it back is the slow part.
    constexpr std::size_t ahead = 16;
    if (tasks.size() + ahead < tasks.capacity()) __builtin_prefetch(tasks.data() + tasks.size() + ahead, 1);
    // The task has just been written member by member, and one wide copy would wait for those stores.
    static_assert(sizeof(series_task) == 40, "a new member must be copied too");
    queued_task& added = tasks.emplace_back();
    added.task.target = task.target;
    added.task.what = task.what;
    added.task.leg = task.leg;
    added.task.date = task.date;
    added.task.time = task.time;
    added.task.known = task.known;
    added.task.value = task.value;
    added.marked_position = position;
    ++queued_;
    return added.task;
  }
  /// As `post`, but a tick is dropped if the queue is full, and its series is told of the gap before its next task.
  void post_or_drop(const series_task& task, std::uint64_t position);
  /// Runs one job on this thread, and leaves its results in `space`.
  void run_here(solve_policy policy);
  /// Starts a job, unless one is in hand, there is nothing to do, or a series has failed.
  void start(solve_policy policy);
  [[nodiscard]] bool job_ended() const noexcept { return ended_.load(std::memory_order_acquire); }
  /// If the job has ended, adds its results to `finished`. Returns how many tasks it did.
  std::size_t finish();
  /// Keeps the room of the oldest finished batch for a later job.
  void drop_finished_batch();

  [[nodiscard]] std::size_t queued() const noexcept { return queued_; }
  /// How long its oldest task has waited.
  [[nodiscard]] duration delay(steady_time now) const noexcept;
  /// Of the first task whose results are not in `finished`.
  [[nodiscard]] std::uint64_t next_position() const noexcept;

  const bool slow;
  alignas(cache_line) workspace space;  ///< the job's, while there is one
  alignas(cache_line) std::deque<result_batch> finished;
  skipped_work skipped;
  std::uint64_t dropped = 0;   ///< ticks
  std::exception_ptr failure;  ///< what the task at `next_position` threw

private:
  void add_block();
  void prepare_job(solve_policy asked);
  void choose_solves(solve_policy asked);
  /// Forgets the tasks that the job did, and returns how many.
  std::size_t retire_tasks();
  void run_job() noexcept;
  void run_tasks();

  thread_pool* pool_;
  job_signal* signal_;
  std::size_t batch_bytes_;
  std::deque<task_block> waiting_;
  std::vector<std::vector<queued_task>> spare_blocks_;
  result_batch spare_batch_;
  std::size_t queued_ = 0;
  bool busy_ = false;
  std::uint64_t job_position_ = no_position;
  steady_time job_oldest_;
  std::unordered_set<const series*> with_gap_;
  // A worker that is behind takes its tasks in rounds, in which each series has its newest solve.
  bool in_round_ = false;

  // The job's, until it sets `ended_`.
  alignas(cache_line) std::deque<task_block> running_;
  std::exception_ptr job_failure_;
  std::size_t job_tasks_ = 0;
  bool round_is_new_ = false;
  duration round_work_{};
  std::atomic<bool> ended_ = false;
};

}  // namespace tickfit
