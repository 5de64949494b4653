#include "adapters/pages/drawn_numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tickfit {
namespace {

int digits_for(std::span<const double> values) {
  constexpr double fewest = 5;
  constexpr double most = 17;
  constexpr int for_a_constant = 10;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low >= high) return for_a_constant;
  const double beyond_range = std::ceil(std::log10(std::max(-low, high) / (high - low)));
  return static_cast<int>(std::clamp(fewest + beyond_range, fewest, most));
}

}  // namespace

void write_drawn(json_writer& json, std::span<const double> values) {
  const int digits = digits_for(values);
  json.array(values, [&](double value) {
    std::array<char, 32> text;
    const char* const end = std::to_chars(text.begin(), text.end(), value, std::chars_format::general, digits).ptr;
    json.literal(std::isfinite(value) ? std::string_view(text.data(), end) : "null");
  });
}

double milliseconds_of(timestamp time) noexcept {
  const auto whole = std::chrono::floor<std::chrono::milliseconds>(time);
  const std::chrono::duration<double, std::milli> rest = time - whole;
  return static_cast<double>(whole.time_since_epoch().count()) + rest.count();
}

}  // namespace tickfit
