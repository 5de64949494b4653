#pragma once
#include "adapters/journal/record_reader.hpp"
#include "adapters/text/time_span.hpp"

namespace tickfit {

/// The stretch of a journal that holds the ticks of a span of time, as it stands now, and what went wrong in
/// reading it. It must stay in its place while a reader of its making is in use.
class journal_index {
public:
  /// Throws a data_error if the folder is no journal.
  journal_index(std::filesystem::path folder, time_span span);
  journal_index(const journal_index&) = delete;
  journal_index& operator=(const journal_index&) = delete;

  [[nodiscard]] record_reader records();

  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_; }
  /// Packed: those in force at the stretch's start, and any others within it. There is at least one.
  [[nodiscard]] const std::vector<std::string>& settings() const noexcept { return settings_; }
  /// Whether the stretch begins with the start of a daemon.
  [[nodiscard]] bool begins_with_restart() const noexcept { return begins_with_restart_; }
  [[nodiscard]] std::uint64_t ticks() const noexcept { return ticks_; }

  /// What was skipped, a line for each of the first few faults.
  [[nodiscard]] std::vector<std::string> faults(const record_reader& read) const;

private:
  std::filesystem::path folder_;
  block_place from_;
  block_place until_ = journal_end;
  std::vector<std::string> settings_;
  bool begins_with_restart_ = true;
  std::uint64_t ticks_ = 0;
  std::vector<std::string> faults_;
  std::uint64_t fault_count_ = 0;
};

}  // namespace tickfit
