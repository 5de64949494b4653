#pragma once
#include <bit>
#include <cstdint>
#include <cstring>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace tickfit {

/// Records are scanned this many bytes at a time, so as many past their end must be readable.
inline constexpr std::size_t record_padding = 64;

/// A bit for each of the `record_padding` bytes from `bytes` on that equals `wanted`.
[[nodiscard]] inline std::uint64_t byte_mask(const char* bytes, char wanted) noexcept {
  std::uint64_t mask = 0;
#if defined(__AVX2__)
  for (std::size_t at = 0; at < record_padding; at += sizeof(__m256i)) {
    __m256i chunk;
    std::memcpy(&chunk, bytes + at, sizeof chunk);
    mask |= std::uint64_t{static_cast<std::uint32_t>(
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(chunk, _mm256_set1_epi8(wanted))))}
            << at;
  }
#elif defined(__SSE2__)  // every x86-64 processor has it
  for (std::size_t at = 0; at < record_padding; at += sizeof(__m128i)) {
    __m128i chunk;
    std::memcpy(&chunk, bytes + at, sizeof chunk);
    mask |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(chunk, _mm_set1_epi8(wanted)))) << at;
  }
#else
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t every_byte = 0x0101010101010101;
  constexpr std::uint64_t low_bits = 0x7f * every_byte;
  constexpr std::uint64_t gather_top_bits = 0x0002040810204081;
  for (std::size_t at = 0; at < record_padding; at += sizeof(std::uint64_t)) {
    std::uint64_t chunk = 0;
    std::memcpy(&chunk, bytes + at, sizeof chunk);
    const std::uint64_t difference = chunk ^ (static_cast<unsigned char>(wanted) * every_byte);
    mask |= ((~(((difference & low_bits) + low_bits) | difference | low_bits) * gather_top_bits) >> 56U) << at;
  }
#endif
  return mask;
}

/// The bits of a `byte_mask` that stand for the first `count` bytes.
[[nodiscard]] inline std::uint64_t first_bytes(std::size_t count) noexcept {
  return count < record_padding ? (std::uint64_t{1} << count) - 1 : UINT64_MAX;
}

}  // namespace tickfit
