#include "adapters/input/row_index.hpp"

#include "adapters/input/byte_mask.hpp"

#include <algorithm>

namespace tickfit {

bool row_index::build(std::string_view lines, char separator) {
  constexpr int unrolled = 8;  // starts are written this many at a time, wanted or not, to save branches
  starts_.resize(std::max(starts_.size(), lines.size() + unrolled + 1));
  std::uint32_t* next = starts_.data() + 1;
  std::size_t rows = 0;
  std::size_t returns = 0;
  std::size_t quotes = 0;
  for (std::size_t at = 0; at < lines.size(); at += record_padding) {
    const char* const bytes = &lines[at];
    const std::uint64_t inside = first_bytes(lines.size() - at);
    quotes += static_cast<std::size_t>(std::popcount(byte_mask(bytes, '"') & inside));
    const std::uint64_t line_ends = byte_mask(bytes, '\n') & inside;
    std::uint64_t ends = line_ends | (byte_mask(bytes, separator) & inside);
    rows += static_cast<std::size_t>(std::popcount(line_ends));
    returns += static_cast<std::size_t>(std::popcount(byte_mask(bytes, '\r') & inside));
    std::uint32_t* const after = next + std::popcount(ends);
    for (; next < after; next += unrolled) {
      for (int i = 0; i < unrolled; ++i, ends &= ends - 1)
        next[i] = static_cast<std::uint32_t>(at) + 1 + static_cast<std::uint32_t>(std::countr_zero(ends));
    }
    next = after;
  }
  const auto field_count = static_cast<std::size_t>(next - starts_.data()) - 1;
  if (rows == 0 || field_count % rows != 0 || (returns != 0 && returns != rows)) return false;
  text_ = lines.data();
  rows_ = rows;
  columns_ = field_count / rows;
  starts_.resize(std::max(starts_.size(), field_count + columns_));  // a cursor ends a row past the last
  line_end_size_ = returns == 0 ? 1 : 2;
  for (std::size_t row = 1; row <= rows; ++row) {
    const std::size_t end = starts_[row * columns_];
    if (lines[end - 1] != '\n' || (returns != 0 && (end < 2 || lines[end - 2] != '\r'))) return false;
  }
  return find_margins(quotes);
}

bool row_index::find_margins(std::size_t quotes) {
  margins_.assign(columns_ + 1, {0, 1});
  margins_.back().after = line_end_size_;
  for (std::size_t number = 1; quotes > 0 && number <= columns_; ++number) {
    if (!column(number).next().starts_with('"')) continue;
    cursor fields = column(number);
    for (std::size_t row = 0; row < rows_; ++row) {
      const std::string_view text = fields.next();
      if (text.size() < 2 || text.front() != '"' || text.back() != '"') return false;
    }
    quotes -= 2 * rows_;
    margins_[number] = {1, margins_[number].after + 1};
  }
  return quotes == 0;
}

}  // namespace tickfit
