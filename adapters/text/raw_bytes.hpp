#pragma once
#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>

/// Fixed-size fields of the binary formats, all little-endian.
namespace tickfit::raw_bytes {

static_assert(std::endian::native == std::endian::little);

template <class T> void put(std::string& out, const T& value) {
  out.append(std::bit_cast<std::array<char, sizeof(T)>>(value).data(), sizeof(T));
}

/// There must be enough bytes. They are often misaligned, so fields are copied out.
template <class T> T take(std::string_view& bytes) noexcept {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

}  // namespace tickfit::raw_bytes
