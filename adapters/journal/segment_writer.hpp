#pragma once
#include "adapters/journal/block_format.hpp"
#include "adapters/journal/segments.hpp"

#include <deque>
#include <functional>

namespace tickfit {

/// Appends blocks to a journal, begins a new segment when one is full, and deletes the oldest to keep within a limit.
class segment_writer {
public:
  using log = std::function<void(const std::string&)>;

  /// Makes the folder if need be, and locks it. Throws a data_error if it cannot, as when a daemon has it.
  segment_writer(const std::filesystem::path& folder, std::uint64_t limit_bytes, log note);

  /// Writes the record as the block after `skipped` lost ones, and returns the bytes written. If it throws a
  /// data_error the block is lost, the journal is whole, and the next call tries again.
  std::size_t write(const journal_record& record, std::uint64_t skipped);

  /// The segment last written to; null before the first.
  [[nodiscard]] const std::shared_ptr<descriptor>& file() const noexcept { return file_; }
  [[nodiscard]] const descriptor& folder() const noexcept { return lock_; }

private:
  struct segment {
    std::uint64_t number;
    std::uint64_t size;
  };

  void begin_segment();
  void make_room();
  void append_pending();

  std::filesystem::path folder_;
  descriptor lock_;
  std::uint64_t limit_bytes_;
  std::uint64_t segment_bytes_;
  log note_;
  std::deque<segment> segments_;
  std::shared_ptr<descriptor> file_;  // the last of them
  std::uint64_t next_serial_ = 0;
  journal_record head_{{event::kind::settings}, {}, {}, true};
  bool needs_head_ = true;
  block_encoder encoder_;
  std::string pending_;
};

}  // namespace tickfit
