#pragma once
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

// Writing digits by pairs. No pair waits for another, as each does in a loop that divides by a hundred.

namespace tickfit::digit_text {

inline constexpr auto pairs = [] {
  std::array<std::array<char, 2>, 100> digits{};
  for (std::size_t number = 0; number < digits.size(); ++number)
    digits[number] = {static_cast<char>('0' + number / 10), static_cast<char>('0' + number % 10)};
  return digits;
}();

// Each writes a number of at most so many digits, with its leading zeros.

inline void write_two(char* text, std::uint32_t number) noexcept {
  std::memcpy(text, pairs[number].data(), 2);
}

inline void write_four(char* text, std::uint32_t number) noexcept {
  write_two(text, number / 100);
  write_two(text + 2, number % 100);
}

/// The halves, quarters and eighths of one word are divided side by side.
inline void write_eight(char* text, std::uint64_t number) noexcept {
  static_assert(std::endian::native == std::endian::little);
  const std::uint64_t high = static_cast<std::uint32_t>(number) / 10'000;
  const std::uint64_t fours = high | ((number - 10'000 * high) << 32U);
  const std::uint64_t hundreds = ((fours * 10'486) >> 20U) & 0x0000'007f'0000'007f;
  const std::uint64_t twos = hundreds | ((fours - 100 * hundreds) << 16U);
  const std::uint64_t tens = ((twos * 103) >> 10U) & 0x000f'000f'000f'000f;
  const std::uint64_t digits = (tens | ((twos - 10 * tens) << 8U)) + 0x3030'3030'3030'3030;
  std::memcpy(text, &digits, sizeof digits);
}

}  // namespace tickfit::digit_text
