#pragma once
#include "adapters/bus/status_message.hpp"
#include "adapters/journal/checkpoint_file.hpp"
#include "daemon/live/live_clock.hpp"
#include "daemon/live/live_journal.hpp"

namespace tickfit {

/// Saves the engine while it goes on. The event loop copies one series at a time between ticks, and a thread of low
/// priority compresses and writes them. Only the event loop's thread may call it.
class checkpointer {
public:
  /// All three must outlive it. `wake` is called, on any thread, when `step` has work.
  checkpointer(engine& estimator, live_journal& journal, const live_clock& clock, std::function<void()> wake);
  ~checkpointer() { cancel(); }
  checkpointer(const checkpointer&) = delete;
  checkpointer& operator=(const checkpointer&) = delete;

  /// Whether so much has happened since the last that a restart would be slow, or `interval` has passed. If that is
  /// empty it grows with the number of series, and so does the size of a checkpoint.
  [[nodiscard]] bool is_due(std::optional<duration> interval) const;
  /// Whether the journal has any event that the last one lacks.
  [[nodiscard]] bool is_behind() const noexcept { return journal_->events() != events_saved_; }
  /// The next is due at once.
  void hurry() noexcept { hurried_ = true; }

  /// Until it has ended, the engine must get only ticks and gaps.
  void begin(std::vector<stored_silence> silences);
  /// Copies the next series, if the writing thread has room for it.
  void step();
  /// Returns when the one under way is written, or at the deadline by the real clock.
  /// `collect` must start the series' waiting work.
  void finish(steady_time deadline, const std::function<void()>& collect);
  void cancel() noexcept;

  [[nodiscard]] bool is_under_way() const noexcept { return job_ != nullptr; }
  [[nodiscard]] checkpoint_status status() const;

private:
  class job;

  void post(std::function<void(job&)> piece);
  void note_end(bool is_written);

  engine* engine_;
  live_journal* journal_;
  const live_clock* clock_;
  std::function<void()> wake_;
  std::shared_ptr<job> job_;
  std::vector<std::size_t> unsaved_;  // the indexes of series, last first
  std::size_t posted_ = 0;            // pieces of the job
  bool is_all_posted_ = false;
  bool hurried_ = false;
  steady_time begun_at_;
  std::uint64_t events_begun_ = 0;  // these count the journal's events, at the last beginning and the last success
  std::uint64_t events_saved_ = 0;
  std::uint64_t bytes_begun_ = 0;
  checkpoint_status status_;
  std::optional<steady_time> saved_at_;
  std::optional<thread_pool> writing_;
};

}  // namespace tickfit
