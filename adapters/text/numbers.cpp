#include "adapters/text/numbers.hpp"

#include "adapters/text/strings.hpp"

#include <algorithm>
#include <array>
#include <fast_float/fast_float.h>

namespace tickfit {
namespace {

bool read_plain(std::string_view text, char decimal_mark, double& value) noexcept {
  const fast_float::parse_options options{fast_float::chars_format::general, decimal_mark};
  const auto [end, error] = fast_float::from_chars_advanced(text.begin(), text.end(), value, options);
  return error == std::errc{} && end == text.end();
}

constexpr std::string_view no_break_space = "\u00a0";

std::string_view without_unit(std::string_view text) noexcept {
  if (!text.empty() && is_digit(text.front()) && is_digit(text.back())) return text;
  for (const std::string_view unit : std::to_array<std::string_view>({"$", "€", "£", "¥", "%", no_break_space})) {
    consume(text, unit);
    if (text.ends_with(unit)) text.remove_suffix(unit.size());
    text = trimmed(text);
  }
  return text;
}

bool consume_group_mark(std::string_view& text, char decimal_mark) noexcept {
  if (text.empty() || text.front() == decimal_mark) return false;
  const std::array<std::string_view, 6> marks{decimal_mark == '.' ? "," : ".", " ", "'", "’", no_break_space, "\u202f"};
  return std::ranges::any_of(marks, [&text](std::string_view mark) { return consume(text, mark); });
}

std::size_t leading_digits(std::string_view text) noexcept {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
}

[[gnu::noinline]] bool read_decorated(std::string_view text, char decimal_mark, double& value) noexcept {
  constexpr std::size_t group_size = 3;
  std::array<char, 64> plain{};
  text = without_unit(text);
  const bool bracketed = text.size() > 2 && text.front() == '(' && text.back() == ')';
  if (bracketed) text = text.substr(1, text.size() - 2);
  const bool negative = bracketed || consume(text, "-") || consume(text, "−");
  if (!negative) consume(text, "+");
  text = without_unit(text);
  if (text.empty() || text.size() > plain.size() || text.front() == '-') return false;

  const std::size_t leading = leading_digits(text);
  char* end = std::copy_n(text.begin(), leading, plain.data());
  const bool may_group = leading >= 1 && leading <= group_size && text.front() != '0';
  text.remove_prefix(leading);
  while (may_group && consume_group_mark(text, decimal_mark)) {
    if (leading_digits(text) != group_size) return false;
    end = std::copy_n(text.begin(), group_size, end);
    text.remove_prefix(group_size);
  }
  end = std::ranges::copy(text, end).out;
  if (!read_plain({plain.data(), end}, decimal_mark, value)) return false;
  if (negative) value = -value;
  return true;
}

}  // namespace

[[gnu::flatten]] bool read_number(std::string_view text, char decimal_mark, double& value) noexcept {
  return read_plain(text, decimal_mark, value) || read_decorated(text, decimal_mark, value);
}

bool is_missing_mark(std::string_view text) {
  static constexpr auto marks =
      std::to_array<std::string_view>({"", ".", "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "#n/a n/a",
                                       "<na>", "nd", "nan", "null", "none", "\\n"});
  constexpr std::size_t longest_mark = 8;
  return text.size() <= longest_mark && (text.empty() || !is_digit(text.back())) &&
         std::ranges::count(marks, lower_case(text)) > 0;
}

std::optional<char> proven_decimal_mark(std::string_view text) noexcept {
  double ignored = 0;
  const bool with_point = read_number(text, '.', ignored);
  const bool with_comma = read_number(text, ',', ignored);
  if (with_point == with_comma) return std::nullopt;
  return with_point ? '.' : ',';
}

}  // namespace tickfit
