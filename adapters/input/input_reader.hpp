#pragma once
#include "adapters/input/file_description.hpp"
#include "adapters/input/tick_source.hpp"
#include "adapters/input/tick_spool.hpp"
#include "adapters/input/record_decoder.hpp"

#include <optional>

namespace tickfit {

/// The ticks of one file or frame, oldest first, in bounded memory. Malformed rows are counted and skipped; an
/// input with no tick at all, or with too many symbols, is a data_error.
class input_reader : public tick_source {
public:
  bool read(std::vector<tick>& ticks) final;

  /// Leaves bars at the times in the file, rather than at their ends.
  void keep_written_times() noexcept { delay_ = {}; }

  [[nodiscard]] const file_description& description() const noexcept { return description_; }
  [[nodiscard]] const input_counts& counts() const noexcept { return counts_; }
  [[nodiscard]] record_decoder::symbol_counts counts_of(symbol_id symbol) const noexcept {
    return decoder_.counts_of(symbol);
  }
  [[nodiscard]] virtual std::uint64_t bytes_read() const noexcept { return 0; }

protected:
  /// `symbols` must outlive it.
  input_reader(file_description description, symbol_table& symbols);

  /// Appends the ticks of some more rows; false at the end.
  virtual bool decode_rows(std::vector<tick>& ticks) = 0;
  void decode_line(std::string_view line, std::uint64_t number, std::vector<tick>& ticks);
  /// Of the next row, where rows have no times.
  [[nodiscard]] timestamp untimed_stamp() const noexcept { return timestamp{std::chrono::seconds{counts_.records}}; }

  file_description description_;
  input_counts counts_;
  record_decoder decoder_;

private:
  bool read_forwards(std::vector<tick>& ticks);
  bool read_backwards(std::vector<tick>& ticks);

  std::size_t max_symbols_;
  duration delay_;
  bool any_tick_ = false;
  std::optional<tick_spool> spool_;  // of a newest-first file
  std::vector<tick_spool::block> spooled_;
};

}  // namespace tickfit
