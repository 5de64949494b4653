#pragma once
#include "adapters/journal/block_reader.hpp"

namespace tickfit {

/// The records of a stretch of a journal, with a gap in the place of any blocks that are missing.
class record_reader {
public:
  record_reader(const std::filesystem::path& folder, block_place from, block_place until,
                const fault_handler& on_fault = {});

  /// The first block should have this serial number.
  void expect(std::uint64_t serial) noexcept { expected_serial_ = serial; }
  /// That of the block after those read; empty before the first.
  [[nodiscard]] std::optional<std::uint64_t> next_serial() const noexcept { return expected_serial_; }

  /// False at the end.
  [[nodiscard]] bool read(journal_record& record);

  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return blocks_.folder(); }
  /// Of the record last read.
  [[nodiscard]] block_place place() const noexcept { return place_; }
  /// How many blocks were missing so far.
  [[nodiscard]] std::uint64_t missing() const noexcept { return missing_; }

private:
  block_reader blocks_;
  std::optional<located_block> held_;  // behind a gap
  std::optional<std::uint64_t> expected_serial_;
  block_place place_;
  std::uint64_t missing_ = 0;
};

}  // namespace tickfit
