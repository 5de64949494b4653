#pragma once
#include "adapters/journal/backfill.hpp"
#include "daemon/live/live_journal.hpp"

namespace tickfit {

/// Reads from the journal, on a thread of low priority, the samples that a reload's new series and longer windows lack.
/// Only the event loop's thread may call it.
class reload_filler {
public:
  /// `wake` is called, on any thread, when `next` has an event.
  explicit reload_filler(std::function<void()> wake) : wake_(std::move(wake)) {}
  ~reload_filler() { cancel(); }
  reload_filler(const reload_filler&) = delete;
  reload_filler& operator=(const reload_filler&) = delete;

  /// It takes the place of any that is not finished, and does its work too.
  void begin(backfill wanted, live_journal& journal);
  /// The samples of one more series, once they are read.
  [[nodiscard]] std::optional<event> next();
  [[nodiscard]] bool is_under_way() const noexcept { return job_ != nullptr; }
  void cancel() noexcept;

private:
  struct job;

  std::function<void()> wake_;
  std::shared_ptr<job> job_;
  std::optional<thread_pool> reading_;
};

}  // namespace tickfit
