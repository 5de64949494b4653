#pragma once
#include "adapters/files/file_description.hpp"
#include "adapters/files/tick_source.hpp"
#include "adapters/files/tick_spool.hpp"
#include "adapters/mapping/record_decoder.hpp"

#include <optional>

namespace tickfit {

/// The ticks of one file, oldest first, in bounded memory. Malformed rows are counted and skipped; a
/// file with no tick at all, or with too many symbols, is a data_error.
class file_reader final : public tick_source {
public:
  /// `symbols` must outlive it.
  file_reader(const std::string& path, const read_options& options, symbol_table& symbols);

  bool read(std::vector<tick>& ticks) override;

  /// Leaves bars at the times in the file, rather than at their ends.
  void keep_written_times() noexcept { delay_ = {}; }

  [[nodiscard]] const file_description& description() const noexcept { return description_; }
  [[nodiscard]] const input_counts& counts() const noexcept { return counts_; }
  [[nodiscard]] record_decoder::symbol_counts counts_of(symbol_id symbol) const noexcept {
    return decoder_.counts_of(symbol);
  }
  [[nodiscard]] std::uint64_t bytes_read() const noexcept { return lines_.source().position(); }

private:
  bool read_forwards(std::vector<tick>& ticks);
  /// Decodes the next few kilobytes; false at the end.
  bool decode_lines(std::vector<tick>& ticks);
  void decode_line(std::string_view line, std::uint64_t number, std::vector<tick>& ticks);
  bool read_backwards(std::vector<tick>& ticks);

  line_reader lines_;
  file_description description_;
  input_counts counts_;
  record_decoder decoder_;
  std::size_t max_symbols_;
  duration delay_;
  row_index index_;
  bool any_tick_ = false;
  std::optional<tick_spool> spool_;  // of a newest-first file
  std::vector<tick_spool::block> spooled_;
};

}  // namespace tickfit
