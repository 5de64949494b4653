#include "daemon/live/work_lanes.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

namespace tickfit {
namespace {

constexpr std::size_t most_queued = std::size_t{1} << 18U;  // tasks of one lane
constexpr std::size_t most_uncollected_bytes = std::size_t{8} << 20U;
constexpr std::size_t tasks_per_handover = 1024;
constexpr int slow_niceness = 10;

}  // namespace

/// One thread. `posted`, `unflushed` and `collected` are the caller's alone.
class work_lanes::lane {
public:
  lane(work_lanes& owner, bool is_slow)
      : slow(is_slow), policy(owner.policy_), wake_(owner.wake_), made_(owner.curves_), handed_(owner.curves_),
        thread_([this](const std::stop_token& stop) { work(stop); }) {}

  void flush() {
    if (unflushed.empty()) return;
    {
      const std::scoped_lock lock(mutex_);
      waiting_.insert(waiting_.end(), unflushed.begin(), unflushed.end());
      flushed_.store(posted, std::memory_order_relaxed);
    }
    unflushed.clear();
    changed_.notify_all();
  }

  void collect(outbox& into, bool wait) {
    if (!wait && !has_news_.load(std::memory_order_acquire)) return;
    std::unique_lock lock(mutex_);
    if (wait) changed_.wait(lock, [this] { return done_ > collected || failure_; });
    if (failure_) std::rethrow_exception(failure_);
    has_news_.store(false, std::memory_order_relaxed);
    into.take_over(handed_);
    collected = done_;
    lock.unlock();
    changed_.notify_all();
  }

  const bool slow;
  std::atomic<solve_policy> policy;
  std::vector<series_task> unflushed;
  std::size_t posted = 0;
  std::size_t collected = 0;

private:
  void work(const std::stop_token& stop) noexcept try {
    if (slow) setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), slow_niceness);
    std::vector<series_task> tasks;
    std::size_t count = 0;
    while (take(tasks, stop)) {
      for (const series_task& task : tasks) {
        made_.policy = policy_after(count);
        task.run(made_);
        // A slow solve must not keep the estimates before it waiting.
        if (++count % tasks_per_handover == 0 || (slow && !made_.empty())) hand_over(count, stop);
      }
      hand_over(count, stop);
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    has_news_.store(true, std::memory_order_release);
    changed_.notify_all();
    wake_();
  }

  /// A lane that falls behind sheds by its own queue, whatever the others do.
  [[nodiscard]] solve_policy policy_after(std::size_t count) const noexcept {
    const solve_policy asked = policy.load(std::memory_order_relaxed);
    if (asked == solve_policy::lossless || asked == solve_policy::silent) return asked;
    const std::size_t behind = flushed_.load(std::memory_order_relaxed) - count;
    return behind > most_queued * 3 / 4 ? solve_policy::none : behind > most_queued / 2 ? solve_policy::few : asked;
  }

  bool take(std::vector<series_task>& tasks, const std::stop_token& stop) {
    tasks.clear();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [this] { return !waiting_.empty(); });
    tasks.swap(waiting_);
    return !stop.stop_requested();
  }

  void hand_over(std::size_t count, const std::stop_token& stop) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, stop, [this] { return handed_.bytes() < most_uncollected_bytes; });
      handed_.take_over(made_);
      done_ = count;
    }
    changed_.notify_all();
    if (!has_news_.exchange(true, std::memory_order_acq_rel)) wake_();
  }

  std::function<void()> wake_;
  outbox made_;  // the thread's alone
  std::atomic<std::size_t> flushed_ = 0;
  std::atomic<bool> has_news_ = false;
  std::mutex mutex_;  // guards the four members below
  std::vector<series_task> waiting_;
  outbox handed_;
  std::size_t done_ = 0;
  std::exception_ptr failure_;
  std::condition_variable_any changed_;
  std::jthread thread_;
};

work_lanes::work_lanes(std::size_t threads, bool curves, std::function<void()> wake)
    : threads_(threads), curves_(curves), wake_(std::move(wake)), lanes_(2 * threads) {}

work_lanes::~work_lanes() = default;

std::uint32_t work_lanes::choose(bool slow) {
  if (!slow && threads_ == 1) return at_once;
  const std::size_t chosen = slow ? threads_ + placed_[1]++ % threads_ : placed_[0]++ % threads_;
  if (!lanes_[chosen]) started_.push_back((lanes_[chosen] = std::make_unique<lane>(*this, slow)).get());
  return static_cast<std::uint32_t>(chosen);
}

void work_lanes::post(std::uint32_t to, const series_task& task) {
  lanes_[to]->unflushed.push_back(task);
  ++lanes_[to]->posted;
}

void work_lanes::flush(bool all) {
  constexpr std::size_t worth_waking = 4096;
  for (lane* const each : started_) {
    if (all || !each->slow || each->unflushed.size() >= worth_waking) each->flush();
  }
}

std::size_t work_lanes::queued() const noexcept {
  std::size_t sum = 0;
  for (const lane* const each : started_) sum += each->posted - each->collected;
  return sum;
}

bool work_lanes::full() const noexcept {
  return std::ranges::any_of(started_, [](const lane* each) { return each->posted - each->collected >= most_queued; });
}

void work_lanes::set_policy(solve_policy policy) noexcept {
  policy_ = policy;
  for (lane* const each : started_) each->policy.store(policy, std::memory_order_relaxed);
}

void work_lanes::collect(outbox& into) {
  for (lane* const each : started_) each->collect(into, false);
}

void work_lanes::settle(outbox& into) {
  flush(true);
  for (lane* const each : started_) {
    while (each->collected < each->posted) each->collect(into, true);
  }
}

}  // namespace tickfit
