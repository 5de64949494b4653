#pragma once
#include "adapters/text/errors.hpp"
#include "adapters/text/raw_bytes.hpp"

/// Fields of varying size. A number is LEB128: seven bits a byte, lowest first, with the top bit set if more follow.
namespace tickfit::byte_fields {

inline void put_number(std::string& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) out += static_cast<char>(number | 0x80U);
  out += static_cast<char>(number);
}

inline void put_text(std::string& out, std::string_view text) {
  put_number(out, text.size());
  out += text;
}

/// Differences wrap, since times are not checked yet. Their sign goes to the lowest bit, so that small ones are short.
inline std::uint64_t folded(std::uint64_t difference) noexcept {
  return (difference << 1U) ^ (0 - (difference >> 63U));
}

inline std::uint64_t unfolded(std::uint64_t number) noexcept {
  return (number >> 1U) ^ (0 - (number & 1U));
}

/// This and the readers below throw a data_error.
inline void require(bool holds) {
  if (!holds) [[unlikely]]
    throw data_error("a journal's block does not hold what its header says");
}

inline std::uint64_t take_number(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    require(!bytes.empty() && shift < 64);
    const auto byte = raw_bytes::take<std::uint8_t>(bytes);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
}

inline std::string_view take_text(std::string_view& bytes) {
  const std::uint64_t size = take_number(bytes);
  require(size <= bytes.size());
  const std::string_view text = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return text;
}

}  // namespace tickfit::byte_fields
