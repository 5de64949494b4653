#pragma once
#include "daemon/live/outbox.hpp"
#include "tickfit/engine/lanes.hpp"

#include <functional>
#include <memory>

namespace tickfit {

/// The threads that series work on. With one thread, ordinary series stay on the caller's. Series with a
/// slow fit always get threads of their own, at a low priority. Only one thread may call this class.
class work_lanes final : public series_lanes {
public:
  /// `wake` is called, on any thread, when there is something to collect.
  work_lanes(std::size_t threads, bool curves, std::function<void()> wake);
  ~work_lanes() override;

  [[nodiscard]] std::uint32_t choose(bool slow) override;
  void post(std::uint32_t to, const series_task& task) override;

  /// Lets the threads see what was posted. Waking a slow one is put off unless `all`.
  void flush(bool all);
  /// Tasks that are not done, or whose messages have not been collected.
  [[nodiscard]] std::size_t queued() const noexcept;
  /// Whether the caller should stop posting for now.
  [[nodiscard]] bool full() const noexcept;
  /// Applies to the tasks that run from now on.
  void set_policy(solve_policy policy) noexcept;

  /// Moves the threads' messages to `into`. Rethrows what stopped a thread, if anything did.
  void collect(outbox& into);
  /// Blocks until every task is done and collected.
  void settle(outbox& into);

private:
  class lane;

  std::size_t threads_;
  bool curves_;
  std::function<void()> wake_;
  solve_policy policy_ = solve_policy::all;
  std::vector<std::unique_ptr<lane>> lanes_;  // the ordinary ones, then the slow; each starts with its first series
  std::vector<lane*> started_;
  std::array<std::size_t, 2> placed_{};  // ordinary and slow series so far
};

}  // namespace tickfit
