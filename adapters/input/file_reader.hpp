#pragma once
#include "adapters/input/input_reader.hpp"

namespace tickfit {

/// The ticks of a text file.
class file_reader final : public input_reader {
public:
  file_reader(const std::string& path, const read_options& options, symbol_table& symbols)
      : file_reader(line_reader(path), options, symbols) {}

  [[nodiscard]] std::uint64_t bytes_read() const noexcept override { return lines_.source().position(); }

private:
  file_reader(line_reader lines, const read_options& options, symbol_table& symbols);

  bool decode_rows(std::vector<tick>& ticks) override;

  line_reader lines_;
  row_index index_;
};

}  // namespace tickfit
