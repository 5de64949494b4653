#include "adapters/files/file_reader.hpp"

#include "adapters/files/table_shape.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace tickfit {

file_reader::file_reader(const std::string& path, const read_options& options, symbol_table& symbols)
    : lines_(path), description_(describe_file(lines_, options)), decoder_(description_.layout, symbols, counts_),
      max_symbols_(symbols.max_symbols()), delay_(description_.bar_length) {
  for (std::string_view line; lines_.line_number() < description_.lines_before_data;) lines_.next(line);
}

bool file_reader::read(std::vector<tick>& ticks) {
  return description_.layout.newest_first ? read_backwards(ticks) : read_forwards(ticks);
}

bool file_reader::read_forwards(std::vector<tick>& ticks) {
  ticks.clear();
  while (ticks.size() < ticks_per_block && decode_lines(ticks)) {
  }
  bool refused = false;
  for (tick& each : ticks) {
    each.time += delay_;
    refused |= each.symbol == no_symbol;
  }
  if (refused)
    throw data_error(fmt::format("{}: more than {} symbols ({}); raise --max-symbols, or pick some with --symbols",
                                 description_.path, with_commas(max_symbols_), description_.columns_in_words()));
  if (ticks.empty() && !any_tick_) {
    throw data_error(fmt::format("{}: no row gives a tick ({}){}{}", description_.path, description_.columns_in_words(),
                                 counts_.examples.empty() ? "" : "\n  ", fmt::join(counts_.examples, "\n  ")));
  }
  any_tick_ = true;
  return !ticks.empty();
}

bool file_reader::decode_lines(std::vector<tick>& ticks) {
  const std::string_view lines = lines_.peek();
  if (decoder_.has_plain_rows() && index_.build(lines, description_.layout.separator)) {
    for (std::size_t row = 0; (row = decoder_.decode_plain(index_, row, ticks)) < index_.rows(); ++row) {
      decode_line(index_.fields(row, 1, index_.columns()), lines_.line_number() + row + 1, ticks);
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

void file_reader::decode_line(std::string_view line, std::uint64_t number, std::vector<tick>& ticks) {
  if (is_blank_row(line, description_.layout.separator)) return;
  if (!description_.timed) decoder_.stamp_untimed(timestamp{std::chrono::seconds{counts_.records}});
  const char* const fault = decoder_.decode(line, ticks);
  if (fault == nullptr) return;
  if (line == description_.header_line || line.starts_with('#')) {
    --counts_.records;
  } else {
    counts_.reject([&] { return fmt::format("{}:{}", description_.path, number); }, fault, line);
  }
}

bool file_reader::read_backwards(std::vector<tick>& ticks) {
  if (!spool_) {
    spool_.emplace();
    while (read_forwards(ticks)) spooled_.push_back(spool_->write(ticks));
  }
  ticks.clear();
  if (spooled_.empty()) return false;
  spool_->read(spooled_.back(), ticks);
  spooled_.pop_back();
  std::ranges::reverse(ticks);
  return true;
}

}  // namespace tickfit
