#pragma once
#include "adapters/files/file_description.hpp"
#include "adapters/files/tick_source.hpp"
#include "adapters/files/tick_spool.hpp"
#include "adapters/mapping/record_decoder.hpp"

#include <optional>

namespace tickfit {

/// The ticks of one file, oldest first, in bounded memory. Malformed rows are counted and skipped; a
/// file with no tick at all is a data_error.
class file_reader final : public tick_source {
public:
  /// `symbols` must outlive it.
  file_reader(const std::string& path, const read_options& options, symbol_table& symbols);

  bool read(std::vector<tick>& ticks) override;

  [[nodiscard]] const file_description& description() const noexcept { return description_; }
  [[nodiscard]] const input_counts& counts() const noexcept { return counts_; }
  [[nodiscard]] std::uint64_t bytes_read() const noexcept { return lines_.source().position(); }

private:
  bool read_forwards(std::vector<tick>& ticks);
  bool read_backwards(std::vector<tick>& ticks);

  line_reader lines_;
  file_description description_;
  input_counts counts_;
  record_decoder decoder_;
  bool any_tick_ = false;
  std::optional<tick_spool> spool_;  // of a newest-first file
  std::vector<tick_spool::block> spooled_;
};

}  // namespace tickfit
