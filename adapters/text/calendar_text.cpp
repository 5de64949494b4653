#include "adapters/text/calendar_text.hpp"

#include "adapters/text/digit_words.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

struct digits {
  std::uint64_t value = 0;
  std::size_t count = 0;
};

/// `most` is at most 19.
digits take_digits(std::string_view& text, std::size_t most) noexcept {
  constexpr std::uint64_t ten_to_the_eight = 100'000'000;
  digits taken;
  most = std::min(most, text.size());
  for (; taken.count + 8 <= most && digit_words::all_digits(digit_words::load<std::uint64_t>(&text[taken.count]));
       taken.count += 8) {
    taken.value =
        taken.value * ten_to_the_eight + digit_words::value_of(digit_words::load<std::uint64_t>(&text[taken.count]));
  }
  for (; taken.count < most && is_digit(text[taken.count]); ++taken.count) {
    taken.value = taken.value * 10 + static_cast<std::uint64_t>(text[taken.count] - '0');
  }
  text.remove_prefix(taken.count);
  return taken;
}

/// The digits after a decimal mark, in billionths.
std::int64_t take_billionths(std::string_view& text) noexcept {
  static constexpr std::array<std::int64_t, 10> scale{1'000'000'000, 100'000'000, 10'000'000, 1'000'000, 100'000,
                                                      10'000,        1'000,       100,        10,        1};
  const digits fraction = take_digits(text, scale.size() - 1);
  while (!text.empty() && is_digit(text.front())) text.remove_prefix(1);
  return static_cast<std::int64_t>(fraction.value) * scale[fraction.count];
}

bool consume_any(std::string_view& text, std::string_view characters) noexcept {
  const bool found = !text.empty() && std::ranges::count(characters, text.front()) > 0;
  if (found) text.remove_prefix(1);
  return found;
}

/// Takes a word that abbreviates one of `names` to three letters or more; returns its number from 1, or 0.
template <std::size_t Size>
unsigned take_name(std::string_view& text, const std::array<std::string_view, Size>& names) noexcept {
  const std::string_view word{text.begin(), std::ranges::find_if_not(text, is_letter)};
  if (word.size() < 3) return 0;
  const auto found = std::ranges::find_if(names, [word](std::string_view name) {
    return std::ranges::equal(word, name.substr(0, word.size()), [](char a, char b) { return (a | ('a' - 'A')) == b; });
  });
  if (found == names.end()) return 0;
  text.remove_prefix(word.size());
  return static_cast<unsigned>(found - names.begin()) + 1;
}

struct date_part {
  digits number;
  bool named_month = false;
};

date_part take_date_part(std::string_view& text) noexcept {
  static constexpr auto months =
      std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                       "september", "october", "november", "december"});
  if (const unsigned month = take_name(text, months)) return {{month, 2}, true};
  return {take_digits(text, 4)};
}

std::optional<std::chrono::sys_days> make_date(digits year, digits month, digits day) noexcept {
  constexpr int pivot = 50;
  if ((year.count != 2 && year.count != 4) || month.count > 2 || day.count > 2) return std::nullopt;
  auto number = static_cast<int>(year.value);
  if (year.count == 2) number += number < pivot ? 2000 : 1900;
  const auto date = std::chrono::year{number} / static_cast<int>(month.value) / static_cast<int>(day.value);
  const std::chrono::sys_days days{date};
  constexpr auto earliest = std::chrono::floor<std::chrono::days>(earliest_time);
  constexpr auto latest = std::chrono::floor<std::chrono::days>(latest_time);
  return date.ok() && days >= earliest && days < latest ? std::optional{days} : std::nullopt;
}

bool take_date_separator(std::string_view& text, bool near_name) noexcept {
  if (!near_name) return consume_any(text, "-/.");
  while (consume_any(text, "-/., ")) {
  }
  return true;
}

/// Applies AM or PM, if the text goes on with one. False if the hour cannot have it.
bool take_meridiem(std::string_view& text, std::uint64_t& hour) noexcept {
  constexpr std::uint64_t noon = 12;
  const bool morning = consume(text, "AM") || consume(text, "am");
  if (!morning && !consume(text, "PM") && !consume(text, "pm")) return true;
  const bool valid = hour >= 1 && hour <= noon;
  hour = hour % noon + (morning ? 0 : noon);
  return valid;
}

/// The digits after a decimal mark, as that share of `unit` in nanoseconds.
[[gnu::noinline]] std::int64_t take_part_of(std::string_view& text, duration unit) noexcept {
  if (unit == 1s) return take_billionths(text);
  constexpr std::size_t exact_digits = 18;
  const digits fraction = take_digits(text, exact_digits);
  take_billionths(text);
  return std::llround(static_cast<double>(fraction.value) / std::pow(10.0, fraction.count) *
                      static_cast<double>(unit.count()));
}

/// With grouped thousands, or an exponent. A short mantissa, as in a spreadsheet's 1.65171E+12, has
/// lost the time for good.
[[gnu::noinline]] bool read_unusual_count(std::string_view text, duration unit, duration& length) noexcept {
  constexpr std::size_t shortest_exact = 14;
  constexpr double longest_nanoseconds = 9e18;
  double value = 0;
  if (!read_number(text, '.', value) && !read_number(text, ',', value)) return false;
  const double nanoseconds = value * static_cast<double>(unit.count());
  if (!(std::abs(nanoseconds) < longest_nanoseconds)) return false;
  if (text.find_first_of("eE") != std::string_view::npos && text.size() < shortest_exact) return false;
  const double whole = std::trunc(value);
  length = unit * std::llround(whole) + duration{std::llround((value - whole) * static_cast<double>(unit.count()))};
  return true;
}

}  // namespace

std::optional<std::chrono::sys_days> take_date(std::string_view& text, std::optional<date_order> order) noexcept {
  static constexpr auto weekdays =
      std::to_array<std::string_view>({"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});
  if (take_name(text, weekdays) != 0) take_date_separator(text, true);
  const date_part first = take_date_part(text);
  if (first.number.count == 4 && !text.empty() && is_digit(text.front())) {
    const digits month = take_digits(text, 2);
    const digits day = take_digits(text, 2);
    return day.count == 2 ? make_date(first.number, month, day) : std::nullopt;
  }
  const bool dashed = text.starts_with('-');
  const bool dotted = text.starts_with('.');
  const bool name_follows =
      text.size() > 1 && (is_letter(text[0]) || is_letter(text[1]) || (text.size() > 2 && is_letter(text[2])));
  if (first.number.count == 0 || !take_date_separator(text, first.named_month || name_follows)) return std::nullopt;
  const date_part second = take_date_part(text);
  if (text.empty()) {  // a month stands for its first day
    if (first.number.count == 4 && dashed && second.number.count == 2)
      return make_date(first.number, second.number, {1, 1});
    return first.named_month && second.number.count == 4 ? make_date(second.number, first.number, {1, 1})
                                                         : std::nullopt;
  }
  if (second.number.count == 0 || !take_date_separator(text, first.named_month || second.named_month))
    return std::nullopt;
  const digits third = take_digits(text, 4);
  if (first.number.count == 4) return make_date(first.number, second.number, third);
  if (!order && !dotted && !first.named_month && !second.named_month) return std::nullopt;
  const bool month_first = first.named_month || (!second.named_month && order == date_order::month_first);
  return month_first ? make_date(third, first.number, second.number) : make_date(third, second.number, first.number);
}

std::optional<std::chrono::minutes> read_utc_offset(std::string_view text) noexcept {
  const bool named = consume(text, "Z") || consume(text, "z") || consume(text, "UTC") || consume(text, "GMT");
  if (text.empty()) return named ? std::optional{0min} : std::nullopt;
  const bool west = text.front() == '-';
  if (!consume_any(text, "+-")) return std::nullopt;
  const digits hours = take_digits(text, 2);
  consume(text, ":");
  const digits minutes = take_digits(text, 2);
  consume(text, " UTC");
  if (!text.empty() || hours.count == 0 || hours.value > 18 || minutes.count == 1 || minutes.value > 59)
    return std::nullopt;
  const std::chrono::minutes offset{hours.value * 60 + minutes.value};
  return west ? -offset : offset;
}

std::string_view take_zone_name(std::string_view& text) noexcept {
  constexpr std::size_t shortest = 3;
  const bool bracketed = text.ends_with(']');
  const std::size_t before = text.rfind(bracketed ? '[' : ' ');
  if (before == std::string_view::npos) return {};
  std::string_view name = text.substr(before + 1);
  if (bracketed) name.remove_suffix(1);
  if (name.size() < shortest || name.front() < 'A' || name.front() > 'Z') return {};
  if (!bracketed && read_utc_offset(name)) return {};
  text = trimmed(text.substr(0, before));
  return name;
}

std::optional<std::chrono::minutes> offset_of_abbreviation(std::string_view name) noexcept {
  struct abbreviation {
    std::string_view name;
    std::chrono::minutes offset;
  };
  static constexpr auto known = std::to_array<abbreviation>(
      {{"EST", -5h},  {"EDT", -4h},  {"MST", -7h},  {"MDT", -6h}, {"PDT", -7h}, {"WET", 0h},
       {"WEST", 1h},  {"BST", 1h},   {"CET", 1h},   {"CEST", 2h}, {"EET", 2h},  {"EEST", 3h},
       {"SAST", 2h},  {"HKT", 8h},   {"SGT", 8h},   {"AWST", 8h}, {"JST", 9h},  {"KST", 9h},
       {"AEST", 10h}, {"AEDT", 11h}, {"NZST", 12h}, {"NZDT", 13h}});
  const auto* const found = std::ranges::find(known, name, &abbreviation::name);
  return found == known.end() ? std::nullopt : std::optional{found->offset};
}

[[gnu::flatten]] bool read_clock(std::string_view text, clock_reading& reading) noexcept {
  digits hour = take_digits(text, 2);
  const bool colons = consume(text, ":");
  const digits minute = take_digits(text, 2);
  if (hour.count == 0 || minute.count != 2) return false;
  digits second;
  std::int64_t nanoseconds = 0;
  if (!colons || consume(text, ":")) {
    second = take_digits(text, 2);
    if (second.count == 1 || (colons && second.count == 0)) return false;
    if (consume_any(text, ".,:") || !colons) nanoseconds = take_billionths(text);
  }
  reading.utc_offset.reset();
  if (!text.empty()) {
    if (!consume(text, " ")) consume(text, "\u202f");
    if (!take_meridiem(text, hour.value)) return false;
    consume(text, " ");
    reading.utc_offset = read_utc_offset(text);
    if (!text.empty() && !reading.utc_offset) return false;
  }
  reading.since_midnight =
      std::chrono::seconds{(hour.value * 60 + minute.value) * 60 + second.value} + duration{nanoseconds};
  return minute.value < 60 && second.value <= 60 && reading.since_midnight <= 24h;
}

[[gnu::flatten]] bool read_count(std::string_view text, duration unit, duration& length) noexcept {
  constexpr std::size_t most_digits = 19;
  std::string_view rest = text;
  const bool negative = consume(rest, "-");
  const digits whole = take_digits(rest, most_digits);
  std::int64_t part = 0;
  if (whole.count == 0) return false;
  if (consume_any(rest, ".,")) part = take_part_of(rest, unit);
  if (!rest.empty()) return read_unusual_count(text, unit, length);
  std::int64_t count = 0;
  if (__builtin_mul_overflow(whole.value, unit.count(), &count) || __builtin_add_overflow(count, part, &count))
    return false;
  length = duration{negative ? -count : count};
  return true;
}

}  // namespace tickfit
