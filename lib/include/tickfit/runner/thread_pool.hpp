#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace tickfit {

/// Threads that take jobs from one queue, oldest first. Any thread may post.
class thread_pool {
public:
  enum class priority : std::uint8_t { normal, low };

  explicit thread_pool(std::size_t threads, priority level = priority::normal);
  /// Waits until every job that was posted is done.
  ~thread_pool();
  thread_pool(const thread_pool&) = delete;
  thread_pool& operator=(const thread_pool&) = delete;

  /// The job must not throw.
  void post(std::function<void()> job);
  [[nodiscard]] std::size_t size() const noexcept;

private:
  struct state;
  std::unique_ptr<state> state_;
};

/// Null for one thread, which is then the caller's own.
[[nodiscard]] std::unique_ptr<thread_pool> make_pool(std::size_t threads);

/// Work that a pool may do before it is needed. If no thread has begun it by then, `finish` does it, so a job of
/// the pool may itself wait for one.
class early_job {
public:
  /// With no pool the work is left to `finish`.
  early_job(thread_pool* pool, std::function<void()> work);
  /// Cancels the work, or waits for it if it has begun.
  ~early_job();
  early_job(const early_job&) = delete;
  early_job& operator=(const early_job&) = delete;

  /// Returns when the work is done, and rethrows what it threw.
  void finish();

private:
  struct state;
  std::shared_ptr<state> state_;
};

}  // namespace tickfit
