#pragma once
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace tickfit {

/// The caller's thread and some more, which share out numbered jobs. Only one thread may call it.
class thread_team {
public:
  explicit thread_team(std::size_t threads);

  /// Runs job(0) to job(count - 1), beginning them in that order, and returns when all are done. It then rethrows
  /// the failure of the lowest that failed.
  void run(std::size_t count, const std::function<void(std::size_t)>& job);

private:
  void work(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;  // guards the members down to the threads
  const std::function<void(std::size_t)>* job_ = nullptr;
  std::size_t begun_ = 0;
  std::size_t done_ = 0;
  std::vector<std::exception_ptr> failures_;  // one for each job
  std::condition_variable_any changed_;
  std::vector<std::jthread> threads_;
};

}  // namespace tickfit
