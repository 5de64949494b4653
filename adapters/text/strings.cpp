#include "adapters/text/strings.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <numeric>
#include <simdjson.h>

namespace tickfit {
namespace {

/// Insertions, deletions, substitutions and swaps of neighbours each count one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> two_back(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_back.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + std::size_t{a[i - 1] != b[j - 1]}});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_back[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = is_letter(c) ? static_cast<char>(c | ('a' - 'A')) : c;
  return lower;
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find(','));
    if (!trimmed(part).empty()) parts.emplace_back(trimmed(part));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
  }
  return parts;
}

bool valid_utf8(std::string_view text) noexcept {
  return simdjson::validate_utf8(text);
}

bool valid_symbol(std::string_view name) noexcept {
  return !name.empty() && name.size() <= max_symbol_bytes && valid_utf8(name);
}

std::string printable(std::string_view text, std::size_t max_bytes) {
  constexpr unsigned char delete_code = 0x7f;
  constexpr std::string_view c1_lead = "\xc2";  // U+0080 to U+009F are control characters too
  const std::string_view shown = text.substr(0, max_bytes);
  const bool keep_high_bytes = valid_utf8(shown) && shown.find(c1_lead) == std::string_view::npos;
  std::string safe;
  for (const char c : shown) {
    const auto code = static_cast<unsigned char>(c);
    if (code == '\t') {
      safe += "\\t";
    } else if (code < ' ' || code == delete_code || (code > delete_code && !keep_high_bytes)) {
      safe += fmt::format("\\x{:02x}", code);
    } else {
      safe += c;
    }
  }
  return shown.size() < text.size() ? safe + "..." : safe;
}

std::string with_commas(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return with_commas(count) + ' ' + std::string(noun) + (count == 1 ? "" : "s");
}

std::string_view nearest(std::string_view text, std::span<const std::string_view> choices) {
  constexpr std::size_t compared_bytes = 64;
  const std::string wanted = lower_case(text.substr(0, compared_bytes));
  return std::ranges::min(choices, {},
                          [&](std::string_view choice) { return edit_distance(wanted, lower_case(choice)); });
}

}  // namespace tickfit
