#include "adapters/backtest/thread_team.hpp"

namespace tickfit {

thread_team::thread_team(std::size_t threads) {
  while (threads_.size() + 1 < threads) {
    threads_.emplace_back([this](const std::stop_token& stop) {
      std::unique_lock lock(mutex_);
      while (changed_.wait(lock, stop, [this] { return begun_ < failures_.size(); })) work(lock);
    });
  }
}

void thread_team::run(std::size_t count, const std::function<void(std::size_t)>& job) {
  std::unique_lock lock(mutex_);
  job_ = &job;
  begun_ = done_ = 0;
  failures_.assign(count, nullptr);
  changed_.notify_all();
  work(lock);
  changed_.wait(lock, [&] { return done_ == count; });
  for (const std::exception_ptr& failure : failures_) {
    if (failure) std::rethrow_exception(failure);
  }
}

void thread_team::work(std::unique_lock<std::mutex>& lock) {
  while (begun_ < failures_.size()) {
    const std::size_t mine = begun_++;
    lock.unlock();
    std::exception_ptr failure;
    try {
      (*job_)(mine);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failures_[mine] = failure;
    if (++done_ == failures_.size()) changed_.notify_all();
  }
}

}  // namespace tickfit
