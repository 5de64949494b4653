#pragma once
#include <array>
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

inline void write_eight(char* text, std::uint64_t number) noexcept {
  const auto narrow = static_cast<std::uint32_t>(number);
  write_four(text, narrow / 10'000);
  write_four(text + 4, narrow % 10'000);
}

}  // namespace tickfit::digit_text
