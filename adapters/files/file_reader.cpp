#include "adapters/files/file_reader.hpp"

#include "adapters/files/table_shape.hpp"
#include "adapters/text/errors.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace tickfit {

file_reader::file_reader(const std::string& path, const read_options& options, symbol_table& symbols)
    : lines_(path), description_(describe_file(lines_, options)), decoder_(description_.layout, symbols, counts_) {
  for (std::string_view line; lines_.line_number() < description_.lines_before_data;) lines_.next(line);
}

bool file_reader::read(std::vector<tick>& ticks) {
  return description_.layout.newest_first ? read_backwards(ticks) : read_forwards(ticks);
}

bool file_reader::read_forwards(std::vector<tick>& ticks) {
  ticks.clear();
  const auto place = [this] { return fmt::format("{}:{}", description_.path, lines_.line_number()); };
  for (std::string_view line; ticks.size() < ticks_per_block && lines_.next(line);) {
    if (is_blank_row(line, description_.layout.separator)) continue;
    if (!description_.timed) decoder_.stamp_untimed(timestamp{std::chrono::seconds{counts_.records}});
    const char* const fault = decoder_.decode(line, ticks);
    if (fault == nullptr) continue;
    if (line == description_.header_line || line.starts_with('#')) {
      --counts_.records;
    } else {
      counts_.reject(place, fault, line);
    }
  }
  if (description_.bar_length != duration::zero()) {
    for (tick& bar : ticks) bar.time += description_.bar_length;
  }
  if (ticks.empty() && !any_tick_) {
    throw data_error(fmt::format("{}: no row gives a tick ({}){}{}", description_.path, description_.columns_in_words(),
                                 counts_.examples.empty() ? "" : "\n  ", fmt::join(counts_.examples, "\n  ")));
  }
  any_tick_ = true;
  return !ticks.empty();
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
