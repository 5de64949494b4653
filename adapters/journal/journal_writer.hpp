#pragma once
#include "adapters/journal/segment_writer.hpp"
#include "tickfit/runner/thread_pool.hpp"

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

namespace tickfit {

struct journal_status {
  std::string_view state = "off";  ///< or "ok", or "failing" while it cannot write
  std::uint64_t bytes = 0;         ///< written since the start
  std::uint64_t lost = 0;          ///< ticks that it could not record
};

/// Where the writer stood once it had dealt with some record.
struct journal_receipt {
  journal_mark mark;              ///< its segment is 0 if there is none yet
  std::uint64_t lost_blocks = 0;  ///< since the start
};

/// Compresses and writes records on one thread, and syncs them to disk on another, so that a slow sync does not
/// keep them in this process. A write that fails is tried again, while later records wait. One thread may call it, and
/// no call but `close` waits.
class journal_writer {
public:
  /// Throws as `segment_writer` does. `note` is called on any thread.
  journal_writer(const std::filesystem::path& folder, std::uint64_t limit_bytes, segment_writer::log note,
                 segment_writer::disk_write disk = segment_writer::write_to_disk);
  ~journal_writer() { close(); }
  journal_writer(const journal_writer&) = delete;
  journal_writer& operator=(const journal_writer&) = delete;

  /// If the queue is full, any record but one with settings is lost, and counted.
  void submit(journal_record record);
  /// For the last record submitted.
  [[nodiscard]] std::shared_future<journal_receipt> ask_for_receipt();
  /// Whether a caller that can wait should do so. It need not wait for a disk that fails.
  [[nodiscard]] bool behind() const noexcept {
    return weight_.load(std::memory_order_relaxed) > most_weight / 2 && !retrying_.load(std::memory_order_relaxed);
  }

  /// Returns when all that was submitted is on disk, or has failed once more. Nothing may be submitted afterwards.
  void close() noexcept;
  [[nodiscard]] journal_status status() const;

private:
  using steady = std::chrono::steady_clock;
  static constexpr std::size_t most_weight = std::size_t{1} << 22U;  // about as many ticks

  /// `lost_before` counts blocks.
  void write(const journal_record& record, std::uint64_t lost_before) noexcept;
  /// Waits a moment. False if it is time to give up.
  [[nodiscard]] bool await_retry();
  void sync_all(const std::stop_token& stop);
  void note_failure(std::size_t lost_ticks, const std::string& cause);

  segment_writer::log note_;
  segment_writer segments_;         // the writing thread's
  std::uint64_t lost_blocks_ = 0;   // the caller's
  std::uint64_t given_up_ = 0;      // the writing thread's: blocks since the last that it wrote
  std::uint64_t all_given_up_ = 0;  // and since the start, before those
  std::atomic<bool> retrying_ = false;
  std::atomic<std::size_t> weight_ = 0;
  mutable std::mutex mutex_;  // guards the members below
  std::vector<std::shared_ptr<descriptor>> unsynced_;
  journal_status status_{"ok"};
  steady::time_point last_failure_;
  bool written_since_failure_ = false;
  bool closing_ = false;
  bool had_last_try_ = false;
  std::condition_variable closes_;
  std::jthread syncing_;
  std::optional<thread_pool> writing_{std::in_place, 1};
};

}  // namespace tickfit
