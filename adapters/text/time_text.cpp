#include "adapters/text/time_text.hpp"

#include "adapters/text/digit_text.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <fmt/core.h>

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

char* write_time(char* text, timestamp time) noexcept {
  using digit_text::write_two;
  constexpr std::string_view form = "yyyy-mm-ddThh:mm:ss.";
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  const auto day = std::chrono::floor<std::chrono::days>(second);
  const std::chrono::year_month_day date{day};
  const auto year = static_cast<unsigned>(int{date.year()});  // Every timestamp's has four digits.
  const auto seconds = static_cast<unsigned>((second - day).count());
  std::ranges::copy(form, text);
  digit_text::write_four(text, year);
  write_two(text + 5, unsigned{date.month()});
  write_two(text + 8, unsigned{date.day()});
  write_two(text + 11, seconds / 3600);
  write_two(text + 14, seconds / 60 % 60);
  write_two(text + 17, seconds % 60);
  char* end = text + form.size() - 1;
  if (const auto nanoseconds = static_cast<std::uint64_t>(((time.time_since_epoch() % 1s + 1s) % 1s).count());
      nanoseconds != 0) {
    digit_text::write_eight(end + 1, nanoseconds / 10);
    end[9] = static_cast<char>('0' + nanoseconds % 10);
    end += 10;
    for (std::uint64_t rest = nanoseconds; rest % 1000 == 0; rest /= 1000) end -= 3;
  }
  *end = 'Z';
  return end + 1;
}

void append_time(std::string& out, timestamp time) {
  std::array<char, time_room> text;
  out.append(text.data(), static_cast<std::size_t>(write_time(text.data(), time) - text.data()));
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
