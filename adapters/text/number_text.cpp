#include "adapters/text/number_text.hpp"

#include "adapters/text/digit_text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <fmt/format.h>

namespace tickfit {
namespace {

constexpr int most_digits = 18;  // those of a double, and one for the point
constexpr std::uint64_t eight_digits = 100'000'000;

constexpr auto whole_powers_of_ten = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

std::uint64_t ten_to_the(int power) noexcept {
  return whole_powers_of_ten[static_cast<std::size_t>(power)];
}

/// Of a number above zero.
int count_digits(std::uint64_t number) noexcept {
  const int fewer = (64 - std::countl_zero(number)) * 1233 / 4096;  // The ratio is log10(2).
  return fewer + int{number >= ten_to_the(fewer)};
}

/// Writes the `count` digits of a number, and after them as many zeros as make 18.
void write_digits(char* text, std::uint64_t number, int count) noexcept {
  const std::uint64_t padded = number * ten_to_the(most_digits - count);
  const std::uint64_t first_two = padded / (eight_digits * eight_digits);
  const std::uint64_t first_ten = padded / eight_digits;
  digit_text::write_two(text, static_cast<std::uint32_t>(first_two));
  digit_text::write_eight(text + 2, first_ten - first_two * eight_digits);
  digit_text::write_eight(text + 10, padded - first_ten * eight_digits);
}

/// Puts the decimal point after `leading` of the digits, which make the number `whole`. A zero holds its place.
char* write_with_point(char* text, std::uint64_t number, int count, std::uint64_t whole, int leading) noexcept {
  write_digits(text, number + 9 * whole * ten_to_the(count - leading), count + 1);
  text[leading] = '.';
  return text + count + 1;
}

}  // namespace

[[gnu::flatten]] char* write_shortest(char* text, double number) noexcept {
  constexpr double least_usual = 1e-90;   // Its exponent has two digits.
  constexpr double beyond_usual = 1e15;   // A double holds every whole number below it.
  constexpr int exponent_characters = 4;  // as in e-07
  if (number == 0) return write_whole(text, 0);
  *text = '-';
  text += int{number < 0};
  const double size = std::abs(number);
  const auto write_unusual = [&] { return std::to_chars(text, text + number_room - 1, size).ptr; };
  if (size < least_usual || size >= beyond_usual) return write_unusual();

  const auto [significand, exponent] = fmt::detail::dragonbox::to_decimal(size);
  if (exponent > exponent_characters) return write_unusual();
  const int count = count_digits(significand);
  const int leading = count + exponent;  // digits before the point
  if (exponent >= 0) {
    write_digits(text, significand, count);
    return text + leading;
  }
  if (leading > 0) return write_with_point(text, significand, count, static_cast<std::uint64_t>(size), leading);

  const int mantissa_characters = count + int{count > 1};
  const int before_digits = 2 - leading;
  if (before_digits + count <= mantissa_characters + exponent_characters) {
    std::ranges::copy(std::string_view{"0.000000"}, text);
    write_digits(text + before_digits, significand, count);
    return text + before_digits + count;
  }
  write_with_point(text, significand, count, significand / ten_to_the(count - 1), 1);
  text = std::ranges::copy(std::string_view{"e-"}, text + mantissa_characters).out;
  digit_text::write_two(text, static_cast<std::uint32_t>(1 - leading));
  return text + 2;
}

char* write_whole(char* text, std::uint64_t number) noexcept {
  const int count = count_digits(number | 1U);
  // The leading digits are moved to the front of eight, and the whole eights after them overwrite the zeros.
  const auto write_leading = [text](std::uint64_t part, int digits) {
    digit_text::write_eight(text, part * ten_to_the(8 - digits));
  };
  char* const end = text + count;
  if (count <= 8) {
    write_leading(number, count);
    return end;
  }
  const std::uint64_t upper = number / eight_digits;
  if (count <= 16) {
    write_leading(upper, count - 8);
  } else {
    write_leading(upper / eight_digits, count - 16);
    digit_text::write_eight(end - 16, upper % eight_digits);
  }
  digit_text::write_eight(end - 8, number % eight_digits);
  return end;
}

}  // namespace tickfit
