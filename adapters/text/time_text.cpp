#include "adapters/text/time_text.hpp"

#include "adapters/text/strings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <fmt/compile.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

struct unit {
  std::string_view name;
  duration length;
};

constexpr auto units = std::to_array<unit>(
    {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"min", 1min}, {"s", 1s}, {"ms", 1ms}, {"us", 1us}, {"ns", 1ns}});

}  // namespace

void append_time(std::string& out, timestamp time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date{day};
  const std::chrono::hh_mm_ss clock{time - day};
  std::array<char, 40> text{};
  char* end = fmt::format_to(text.data(), FMT_COMPILE("{}-{:02}-{:02}T{:02}:{:02}:{:02}"), int{date.year()},
                             unsigned{date.month()}, unsigned{date.day()}, clock.hours().count(),
                             clock.minutes().count(), clock.seconds().count());
  if (const auto nanoseconds = clock.subseconds().count(); nanoseconds != 0) {
    end = fmt::format_to(end, FMT_COMPILE(".{:09}"), nanoseconds);
    while (std::string_view(text.data(), end).ends_with("000")) end -= 3;
  }
  *end++ = 'Z';
  out.append(text.data(), end);
}

std::string format_time(timestamp time) {
  std::string text;
  append_time(text, time);
  return text;
}

std::string format_date(timestamp time) {
  const std::string text = format_time(time);
  return text.substr(0, text.find('T'));
}

std::optional<duration> read_duration(std::string_view text) {
  constexpr double longest_nanoseconds = 4e18;
  if (text.empty()) return std::nullopt;
  double nanoseconds = 0;
  while (!text.empty()) {
    double count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count, std::chars_format::fixed);
    if (error != std::errc{} || !(count >= 0)) return std::nullopt;
    text = trimmed({end, text.end()});
    const std::string_view name{text.begin(), std::ranges::find_if_not(text, is_letter)};
    const auto* const found = std::ranges::find(units, name, &unit::name);
    if (found == units.end()) return std::nullopt;
    nanoseconds += count * static_cast<double>(found->length.count());
    text = trimmed(text.substr(name.size()));
  }
  if (nanoseconds > longest_nanoseconds) return std::nullopt;
  return duration{std::llround(nanoseconds)};
}

std::string format_duration(duration length) {
  const auto* const whole =
      std::ranges::find_if(units, [length](const unit& each) { return length % each.length == 0ns; });
  return length == 0ns ? "0s" : fmt::format("{}{}", length / whole->length, whole->name);
}

}  // namespace tickfit
