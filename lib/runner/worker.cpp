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
  block.begun = signal_->now();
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
  return blocks.empty() ? no_position : blocks.front().tasks[blocks.front().next].position();
}

duration worker::delay(steady_time now) const noexcept {
  if (queued_ == 0 || failure) return {};
  return now - (busy_ ? job_oldest_ : (running_.empty() ? waiting_ : running_).front().begun);
}

void worker::post_or_drop(const series_task& task, std::uint64_t position) {
  if (queued_ >= most_queued_if_slow && task.what == series_task::action::tick) [[unlikely]] {
    ++dropped;
    with_gap_.insert(task.target);
    return;
  }
  if (!with_gap_.empty() && with_gap_.erase(task.target) > 0)
    post({task.target, series_task::action::mark_gap}, position);
  post(task, position);
}

/// A worker sheds by the delay of its own oldest task, whatever the others do.
void worker::choose_solves(solve_policy asked) {
  using namespace std::chrono_literals;
  constexpr duration far_behind = 1s;
  space.policy = asked;
  space.checks_alerts = true;
  if (asked == solve_policy::lossless || asked == solve_policy::none) return;
  const duration waited = delay(signal_->now());
  if (!in_round_ && (asked == solve_policy::newest || waited > (slow ? far_behind : 200ms))) {
    in_round_ = true;
    round_is_new_ = true;
    round_work_ = {};
  }
  const bool is_nearly_full = queued_ > (slow ? most_queued_if_slow : most_queued) * 3 / 4 && waited > far_behind;
  if (in_round_) space.policy = is_nearly_full ? solve_policy::none : solve_policy::newest;
  space.checks_alerts = !in_round_ || round_work_ < far_behind;
}

void worker::prepare_job(solve_policy asked) {
  job_position_ = next_position();
  if (!in_round_) {
    std::ranges::move(waiting_, std::back_inserter(running_));
    waiting_.clear();
  }
  job_oldest_ = running_.front().begun;
  choose_solves(asked);
  space.turn_ends.reset();
  space.out_of_time = false;
}

void worker::start(solve_policy policy) {
  if (busy_ || failure || queued_ == 0) return;
  prepare_job(policy);
  pool_->post([this] { run_job(); });
  busy_ = true;
}

void worker::run_here(solve_policy policy) {
  prepare_job(policy);
  run_tasks();
  retire_tasks();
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
  const auto run_until_stopped = [&] {
    for (task_block& block : running_) {
      for (const queued_task& each : std::span{block.tasks}.subspan(block.next)) {
        if (space.results.bytes() >= batch_bytes || space.out_of_time ||
            signal.stopping.load(std::memory_order_relaxed))
          return;
        constexpr std::size_t ahead = 4;  // Another core wrote them.
        __builtin_prefetch(&block.tasks[std::min(block.next + ahead, block.tasks.size() - 1)].task.value);
        space.position = each.position();
        space.superseded = each.is_superseded();
        ++block.next;
        each.task.run();
        ++job_tasks_;
      }
    }
  };
  if (std::exchange(round_is_new_, false)) mark_superseded(running_);
  const steady_time began = signal.now();
  run_until_stopped();
  round_work_ += signal.now() - began;
}

std::size_t worker::finish() {
  if (!job_ended()) return 0;
  ended_.store(false, std::memory_order_relaxed);
  busy_ = false;
  failure = job_failure_;
  job_position_ = space.position;
  skipped = space.skipped;
  if (!space.results.empty()) {
    finished.push_back(std::move(space.results));
    space.results = std::exchange(spare_batch_, {});
  }
  return retire_tasks();
}

std::size_t worker::retire_tasks() {
  constexpr std::size_t most_spare_blocks = 16;
  while (!running_.empty() && running_.front().next == running_.front().tasks.size()) {
    running_.front().tasks.clear();
    if (spare_blocks_.size() < most_spare_blocks) spare_blocks_.push_back(std::move(running_.front().tasks));
    running_.pop_front();
  }
  in_round_ = in_round_ && !running_.empty();
  queued_ -= job_tasks_;
  return std::exchange(job_tasks_, 0);
}

void worker::drop_finished_batch() {
  spare_batch_ = std::move(finished.front());
  spare_batch_.clear();
  finished.pop_front();
}

}  // namespace tickfit
