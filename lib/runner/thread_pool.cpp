#include "tickfit/runner/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <future>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace tickfit {

struct thread_pool::state {
  boost::asio::io_context jobs;
  std::vector<std::jthread> threads;
  // It is destroyed first, which lets the threads end once the queue is empty.
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> open{jobs.get_executor()};
};

thread_pool::thread_pool(std::size_t threads, priority level) : state_(std::make_unique<state>()) {
  const auto work = [&jobs = state_->jobs, level] {
    constexpr int low_niceness = 10;
    if (level == priority::low)
      setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), std::max(low_niceness, getpriority(PRIO_PROCESS, 0)));
    jobs.run();
  };
  while (state_->threads.size() < threads) state_->threads.emplace_back(work);
}

thread_pool::~thread_pool() = default;

void thread_pool::post(std::function<void()> job) {
  boost::asio::post(state_->jobs, std::move(job));
}

std::size_t thread_pool::size() const noexcept {
  return state_->threads.size();
}

std::unique_ptr<thread_pool> make_pool(std::size_t threads) {
  return threads > 1 ? std::make_unique<thread_pool>(threads) : nullptr;
}

struct early_job::state {
  explicit state(std::function<void()> job) : work(std::move(job)), done(work.get_future()) {}
  /// True for the first caller alone.
  bool claim() noexcept { return !claimed.test_and_set(std::memory_order_relaxed); }

  std::packaged_task<void()> work;
  std::future<void> done;
  std::atomic_flag claimed;
};

early_job::early_job(thread_pool* pool, std::function<void()> work) : state_(std::make_shared<state>(std::move(work))) {
  if (pool == nullptr) return;
  pool->post([job = state_] {
    if (job->claim()) job->work();
  });
}

early_job::~early_job() {
  if (!state_->claim() && state_->done.valid()) state_->done.wait();
}

void early_job::finish() {
  if (state_->claim()) state_->work();
  state_->done.get();
}

}  // namespace tickfit
