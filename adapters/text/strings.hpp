#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickfit {

[[nodiscard]] inline bool is_digit(char c) noexcept {
  return c >= '0' && c <= '9';
}

[[nodiscard]] inline bool is_letter(char c) noexcept {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Without the spaces and tabs at its ends.
[[nodiscard]] inline std::string_view trimmed(std::string_view text) noexcept {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

/// Takes `prefix` off the text, if it is there.
inline bool consume(std::string_view& text, std::string_view prefix) noexcept {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

/// Without the apostrophe by which CSV output keeps a spreadsheet from taking the text for a formula.
[[nodiscard]] inline std::string_view without_formula_guard(std::string_view text) noexcept {
  const bool guarded = text.starts_with('\'') && text.find_first_of("=+-@") == text.find_first_not_of('\'');
  return guarded && !text.ends_with('\'') ? text.substr(1) : text;
}

[[nodiscard]] std::string lower_case(std::string_view text);

/// The trimmed, non-empty parts between commas.
[[nodiscard]] std::vector<std::string> split_list(std::string_view text);

[[nodiscard]] bool valid_utf8(std::string_view text) noexcept;

inline constexpr std::size_t max_symbol_bytes = 128;

/// A symbol is 1 to `max_symbol_bytes` bytes of UTF-8.
[[nodiscard]] bool valid_symbol(std::string_view name) noexcept;

/// Users' text made safe for a terminal: control characters and broken UTF-8 become \xNN, and what
/// is past `max_bytes` is cut.
[[nodiscard]] std::string printable(std::string_view text, std::size_t max_bytes = 200);

/// 1234567 as "1,234,567".
[[nodiscard]] std::string with_commas(std::uint64_t count);

/// "1 tick", "1,200 ticks".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);

/// The choice that takes the fewest edits to reach from `text`. There must be one.
[[nodiscard]] std::string_view nearest(std::string_view text, std::span<const std::string_view> choices);

}  // namespace tickfit
