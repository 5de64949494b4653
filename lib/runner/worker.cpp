#include "runner/worker.hpp"

#include <algorithm>
#include <utility>

namespace tickfit {

worker::~worker() {
  std::unique_lock lock(signal_->mutex);
  signal_->ended.wait(lock, [this] { return !busy_ || job_ended(); });
  for (const auto* const blocks : {&running_, &waiting_}) {
    for (const task_block& block : *blocks) {
      for (const queued_task& each : std::span{block.tasks}.subspan(block.next)) each.task.abandon();
    }
  }
}

void worker::add_block() {
  task_block& block = waiting_.emplace_back();
  block.begun = steady::now();
  if (spare_blocks_.empty()) {
    block.tasks.reserve(block_tasks);
    return;
  }
  block.tasks = std::move(spare_blocks_.back());
  spare_blocks_.pop_back();
}

std::uint64_t worker::next_position() const noexcept {
  if (busy_ || failure) return job_position_;
  const std::deque<task_block>& blocks = running_.empty() ? waiting_ : running_;
  return blocks.empty() ? no_position : blocks.front().tasks[blocks.front().next].position;
}

/// A worker that falls behind sheds by the age of its own oldest task, whatever the others do.
solve_policy worker::policy_under_load(solve_policy asked) const noexcept {
  using namespace std::chrono_literals;
  const auto patience = slow ? 30s : 1s;  // A slow fit may take seconds over its first solve.
  if (asked == solve_policy::lossless || asked == solve_policy::none) return asked;
  if (queued_ > most_queued * 3 / 4) return solve_policy::none;
  return steady::now() - running_.front().begun > patience ? solve_policy::few : asked;
}

void worker::start(solve_policy policy) {
  if (busy_ || failure || queued_ == 0) return;
  job_position_ = next_position();
  std::ranges::move(waiting_, std::back_inserter(running_));
  waiting_.clear();
  space.policy = policy_under_load(policy);
  pool_->post([this] { run_job(); });
  busy_ = true;
}

void worker::run_job() noexcept {
  try {
    run_tasks();
  } catch (...) {
    job_failure_ = std::current_exception();
  }
  // The lock keeps the worker and the signal alive until this is done with them.
  job_signal& signal = *signal_;
  const std::scoped_lock lock(signal.mutex);
  ended_.store(true, std::memory_order_release);
  signal.ended.notify_all();
  if (signal.wake) signal.wake();
}

void worker::run_tasks() {
  const std::size_t batch_bytes = batch_bytes_;  // Copied, since the runner writes beside them.
  const job_signal& signal = *signal_;
  for (task_block& block : running_) {
    for (const queued_task& each : std::span{block.tasks}.subspan(block.next)) {
      if (space.results.bytes() >= batch_bytes || signal.stopping.load(std::memory_order_relaxed)) return;
      space.position = each.position;
      ++block.next;
      each.task.run();
      ++job_tasks_;
    }
  }
}

std::size_t worker::finish() {
  constexpr std::size_t most_spare_blocks = 16;
  if (!job_ended()) return 0;
  ended_.store(false, std::memory_order_relaxed);
  busy_ = false;
  failure = job_failure_;
  job_position_ = space.position;
  skipped = space.skipped;
  if (!space.results.entries.empty()) {
    finished.push_back(std::move(space.results));
    space.results = std::exchange(spare_batch_, {});
  }
  while (!running_.empty() && running_.front().next == running_.front().tasks.size()) {
    running_.front().tasks.clear();
    if (spare_blocks_.size() < most_spare_blocks) spare_blocks_.push_back(std::move(running_.front().tasks));
    running_.pop_front();
  }
  queued_ -= job_tasks_;
  return std::exchange(job_tasks_, 0);
}

void worker::drop_finished_batch() {
  spare_batch_ = std::move(finished.front());
  spare_batch_.clear();
  finished.pop_front();
}

}  // namespace tickfit
