#pragma once
#include <string_view>

namespace tickfit {

/// The most that a row with line breaks in its cells may take.
inline constexpr std::size_t max_broken_row_bytes = 32768;

/// Whether a line of delimited text may end within a quoted cell.
[[nodiscard]] bool leaves_quote_open(std::string_view line) noexcept;

/// How many line breaks the quoted cells of the first row of `text` hold. It is 0 if a quote seems to be stray: it
/// is not closed as RFC 4180 says, or it would swallow what looks like another row. `whole` says that the text ends
/// the file.
[[nodiscard]] std::size_t breaks_in_row(std::string_view text, char line_end, bool whole) noexcept;

}  // namespace tickfit
