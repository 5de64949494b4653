#pragma once
#include "adapters/input/byte_mask.hpp"

#include <bit>
#include <string_view>

namespace tickfit {

/// The most that a row with line breaks in its cells may take.
inline constexpr std::size_t max_broken_row_bytes = 32768;

/// Whether a line of delimited text may end within a quoted cell. It needs `record_padding` bytes after it.
[[nodiscard]] inline bool leaves_quote_open(std::string_view line) noexcept {
  if (line.empty() || line.front() == '{' || line.front() == '[' || line.front() == '#') return false;
  std::uint64_t quotes = 0;
  for (std::size_t at = 0; at < line.size(); at += record_padding)
    quotes ^= byte_mask(&line[at], '"') & first_bytes(line.size() - at);
  return std::popcount(quotes) % 2 == 1;
}

/// How many line breaks the quoted cells of the first row of `text` hold. It is 0 if a quote seems to be stray: it
/// is not closed as RFC 4180 says, or it would swallow what looks like another row. `whole` says that the text ends
/// the file.
[[nodiscard]] std::size_t breaks_in_row(std::string_view text, char line_end, bool whole) noexcept;

}  // namespace tickfit
