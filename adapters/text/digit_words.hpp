#pragma once
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

// Reading up to eight characters as one word, with no branch on how many they are. Real columns vary in
// length from row to row, so a loop over their characters would be mispredicted on most rows.

namespace tickfit::digit_words {

static_assert(std::endian::native == std::endian::little);
inline constexpr std::uint64_t every_byte = 0x0101010101010101;
inline constexpr std::uint64_t zeros = '0' * every_byte;
inline constexpr std::array<double, 9> powers_of_ten{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};

template <class Word> [[nodiscard]] Word load(const char* bytes) noexcept {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The last `count` (1 to 8) of a word's characters, after as many zeros as fill it.
[[nodiscard]] inline std::uint64_t last_of(std::uint64_t word, std::size_t count) noexcept {
  const std::uint64_t kept = UINT64_MAX << (8 * (8 - count));
  return (word & kept) | (zeros & ~kept);
}

[[nodiscard]] inline bool all_digits(std::uint64_t word) noexcept {
  return (((word + 0x46 * every_byte) | (word - zeros)) & (0x80 * every_byte)) == 0;
}

/// Neighbouring digits are joined in pairs, then fours, then all eight.
[[nodiscard]] inline std::uint64_t value_of(std::uint64_t digits) noexcept {
  const std::uint64_t pairs = (((digits & (0x0f * every_byte)) * ((10U << 8U) + 1)) >> 8U) & 0x00ff00ff00ff00ff;
  const std::uint64_t fours = ((pairs * ((100U << 16U) + 1)) >> 16U) & 0x0000ffff0000ffff;
  return (fours * ((std::uint64_t{10000} << 32U) + 1)) >> 32U;
}

/// Reads 4 to 8 characters of digits around one decimal mark, as most prices are. One division of exact
/// numbers rounds as a general parser does.
[[nodiscard]] inline bool read_short_decimal(std::string_view text, char decimal_mark, double& value) noexcept {
  const std::size_t size = text.size();
  if (size < 4 || size > 8) return false;
  const std::uint64_t front = load<std::uint32_t>(text.data());
  const std::uint64_t back = load<std::uint32_t>(&text[size - 4]);
  const std::uint64_t word = last_of((back << 32U) | (front << (8 * (8 - size))), size);
  const std::uint64_t difference = word ^ (static_cast<unsigned char>(decimal_mark) * every_byte);
  const std::uint64_t marks = (difference - every_byte) & ~difference & (0x80 * every_byte);
  if (marks == 0) return false;
  const auto mark_at = static_cast<std::size_t>(std::countr_zero(marks)) / 8;
  const std::uint64_t before = (std::uint64_t{1} << (8 * mark_at)) - 1;
  const std::uint64_t digits = ((word & before) << 8U) | (word & (~before << 8U)) | '0';
  value = static_cast<std::int32_t>(value_of(digits)) / powers_of_ten[7 - mark_at];
  return all_digits(digits);
}

inline constexpr std::uint64_t eight_digits = 100'000'000;

/// Reads exactly 16 digits.
[[nodiscard]] inline bool read_two_words(const char* text, std::uint64_t& value) noexcept {
#ifdef __x86_64__
  __m128i characters;
  std::memcpy(&characters, text, sizeof characters);
  const __m128i digits = _mm_xor_si128(characters, _mm_set1_epi8('0'));
  const __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16((10U << 8U) + 1)), 8);
  const __m128i fours = _mm_madd_epi16(pairs, _mm_set1_epi32((1U << 16U) + 100));
  const __m128i eights = _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32((1U << 16U) + 10000));
  const auto both = static_cast<std::uint64_t>(_mm_cvtsi128_si64(eights));
  value = (both & UINT32_MAX) * eight_digits + (both >> 32U);
  return _mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(0x7f - 9))) == 0;
#else
  const auto high = load<std::uint64_t>(text);
  const auto low = load<std::uint64_t>(text + sizeof high);
  value = value_of(high) * eight_digits + value_of(low);
  return all_digits(high) && all_digits(low);
#endif
}

/// Reads 9 to 19 digits, as epoch times are.
[[nodiscard]] inline bool read_long_integer(std::string_view text, std::uint64_t& value) noexcept {
  const std::size_t size = text.size();
  if (size < 9 || size > 19) return false;
  if (size >= 16) {
    const bool is_number = read_two_words(&text[size - 16], value);
    // The first four characters are shifted until only those before the 16 are left, at the end of a word of zeros.
    constexpr auto four_zeros = static_cast<std::uint32_t>(zeros);
    const std::size_t leading_bits = 8 * (size - 16);
    const auto digits =
        static_cast<std::uint32_t>(std::uint64_t{load<std::uint32_t>(text.data()) ^ four_zeros} << (32 - leading_bits));
    const std::uint32_t pairs = ((digits * ((10U << 8U) + 1)) >> 8U) & 0x00ff00ffU;
    value += std::uint64_t{(pairs * ((100U << 16U) + 1)) >> 16U} * eight_digits * eight_digits;
    return is_number && (((digits + 0x76767676U) | digits) & 0x80808080U) == 0;
  }
  const std::uint64_t high = last_of(load<std::uint64_t>(text.data()) << (8 * (16 - size)), size - 8);
  const auto low = load<std::uint64_t>(&text[size - 8]);
  value = value_of(high) * eight_digits + value_of(low);
  return all_digits(high) && all_digits(low);
}

}  // namespace tickfit::digit_words
