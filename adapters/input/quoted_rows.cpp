#include "adapters/input/quoted_rows.hpp"

#include "adapters/text/strings.hpp"

#include <algorithm>
#include <array>

namespace tickfit {
namespace {

/// The row is joined before its separator is known.
constexpr std::string_view usual_separators = ",;\t|";

bool is_cell_edge(char c) noexcept {
  return c == '\r' || c == '\n' || usual_separators.find(c) != std::string_view::npos;
}

/// Whether a later line of `row` begins as the first does, and has a whole row's separators before any quote.
bool swallows_a_row(std::string_view row, char line_end, char separator, std::ptrdiff_t separators) noexcept {
  for (std::size_t at = row.find(line_end); at != std::string_view::npos; at = row.find(line_end, at + 1)) {
    std::string_view line = row.substr(at + 1);
    line = line.substr(0, std::min(line.find(line_end), line.find('"')));
    if (std::ranges::any_of(line, is_digit) && is_digit(line.front()) == is_digit(row.front()) &&
        std::ranges::count(line, separator) >= separators)
      return true;
  }
  return false;
}

/// The place of the quote that closes the cell whose text begins at `at`; npos if there is none, or more follows it.
std::size_t closing_quote(std::string_view text, std::size_t at) noexcept {
  at = text.find('"', at);
  while (at != std::string_view::npos && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  if (at == std::string_view::npos) return at;
  const std::size_t after = text.find_first_not_of(' ', at + 1);
  return after == std::string_view::npos || is_cell_edge(text[after]) ? at : std::string_view::npos;
}

}  // namespace

std::size_t breaks_in_row(std::string_view text, char line_end, bool whole) noexcept {
  std::array<std::ptrdiff_t, usual_separators.size()> separators{};
  bool at_cell_start = true;
  std::size_t at = 0;
  for (; at < text.size() && text[at] != line_end; ++at) {
    if (text[at] == '"' && at_cell_start) at = closing_quote(text, at + 1);
    if (at == std::string_view::npos) return 0;
    const std::size_t separator = usual_separators.find(text[at]);
    if (separator != std::string_view::npos) ++separators[separator];
    if (text[at] != ' ') at_cell_start = separator != std::string_view::npos;
  }
  if (at == text.size() && !whole) return 0;
  const std::string_view row = text.substr(0, at);
  const auto* const most = std::ranges::max_element(separators);
  if (swallows_a_row(row, line_end, usual_separators[static_cast<std::size_t>(most - separators.data())], *most))
    return 0;
  return static_cast<std::size_t>(std::ranges::count(row, line_end));
}

}  // namespace tickfit
