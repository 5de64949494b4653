#pragma once
#include "adapters/journal/block_format.hpp"
#include "adapters/journal/segments.hpp"

#include <deque>
#include <functional>

namespace tickfit {

/// Appends blocks to a journal, begins a new segment when one is full, and deletes the oldest to keep within a limit
/// or to make room on a full disk.
class segment_writer {
public:
  using log = std::function<void(const std::string&)>;
  /// Writes as `pwrite` does. A test may give one that fails, with -1 and an `errno`.
  using disk_write = std::function<std::int64_t(int file, std::string_view bytes, std::uint64_t offset)>;
  static std::int64_t write_to_disk(int file, std::string_view bytes, std::uint64_t offset) noexcept;

  /// Makes the folder if need be, and locks it. Throws a data_error if it cannot, as when a daemon has it.
  segment_writer(const std::filesystem::path& folder, std::uint64_t limit_bytes, log note,
                 disk_write disk = write_to_disk);

  /// Writes the record as the block after `skipped` lost ones, and returns the bytes written. If it throws a
  /// data_error the journal is whole and as it was, so the call may be repeated.
  std::size_t write(const journal_record& record, std::uint64_t skipped);

  /// After the last block.
  [[nodiscard]] journal_mark end() const noexcept {
    return {segments_.empty() ? block_place{} : block_place{segments_.back().number, segments_.back().size},
            next_serial_};
  }
  /// The segment last written to; null before the first.
  [[nodiscard]] const std::shared_ptr<descriptor>& file() const noexcept { return file_; }
  [[nodiscard]] const std::shared_ptr<descriptor>& folder() const noexcept { return lock_; }

private:
  struct segment {
    std::uint64_t number;
    std::uint64_t size;
  };

  /// Makes and locks the folder, and learns what it holds.
  void take_folder();
  // These three return false, with `errno` set, if the disk refuses.
  [[nodiscard]] bool try_write(const journal_record& record, std::uint64_t serial);
  [[nodiscard]] bool begin_segment();
  [[nodiscard]] bool append_pending();
  /// For a full disk. False if it has nothing that is worth deleting.
  [[nodiscard]] bool free_space();
  void delete_oldest(std::string_view why);
  [[nodiscard]] std::uint64_t total_bytes() const noexcept;

  std::filesystem::path folder_;
  std::shared_ptr<descriptor> lock_;
  std::uint64_t limit_bytes_;
  std::uint64_t segment_bytes_;
  log note_;
  disk_write disk_;
  std::deque<segment> segments_;
  std::shared_ptr<descriptor> file_;  // the last of them
  std::uint64_t next_number_ = 1;
  std::uint64_t next_serial_ = 0;
  std::uint64_t freed_in_vain_ = 0;  // bytes deleted for a full disk since the last write that worked
  std::uint64_t refusals_ = 0;       // of a full disk since then
  journal_record head_{{event::kind::settings}, {}, {}, true};
  bool needs_head_ = true;
  block_encoder encoder_;
  std::string pending_;
};

}  // namespace tickfit
