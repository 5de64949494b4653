#include "adapters/input/file_reader.hpp"

namespace tickfit {

file_reader::file_reader(line_reader lines, const read_options& options, symbol_table& symbols)
    : input_reader(describe_file(lines, options), symbols), lines_(std::move(lines)) {
  for (std::string_view line; lines_.line_number() < description_.lines_before_data;) lines_.next(line);
}

bool file_reader::decode_rows(std::vector<tick>& ticks) {
  const std::string_view lines = lines_.peek();
  if (decoder_.has_plain_rows() && index_.build(lines, description_.layout.separator)) {
    for (std::size_t row = 0; (row = decoder_.decode_plain(index_, row, ticks)) < index_.rows(); ++row) {
      decode_line(index_.line(row), lines_.line_number() + row + 1, ticks);
    }
    lines_.skip(lines, index_.rows());
    return true;
  }
  std::string_view line;
  for (std::size_t bytes = 0; bytes <= lines.size() && ticks.size() < ticks_per_block; bytes += line.size() + 1) {
    if (!lines_.next(line)) return false;
    decode_line(line, lines_.line_number(), ticks);
  }
  return true;
}

}  // namespace tickfit
