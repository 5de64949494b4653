#include "daemon/web/drawn_numbers.hpp"

#include "adapters/text/json_text.hpp"

#include <algorithm>
#include <array>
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

void append_drawn(std::string& out, std::span<const double> values) {
  append_array(out, values, [digits = digits_for(values)](std::string& to, double value) {
    std::array<char, 32> text;
    if (std::isfinite(value)) {
      to.append(text.data(), std::to_chars(text.begin(), text.end(), value, std::chars_format::general, digits).ptr);
    } else {
      to += "null";
    }
  });
}

void append_milliseconds(std::string& out, timestamp time) {
  const auto whole = std::chrono::floor<std::chrono::milliseconds>(time);
  const std::chrono::duration<double, std::milli> rest = time - whole;
  append_number(out, static_cast<double>(whole.time_since_epoch().count()) + rest.count());
}

}  // namespace tickfit
