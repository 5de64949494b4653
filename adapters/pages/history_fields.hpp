#pragma once
#include "adapters/text/byte_fields.hpp"
#include "tickfit/core/tick.hpp"

#include <bit>

/// The fields of a stored history, beyond those of the journal. The readers throw a data_error.
namespace tickfit::byte_fields {

/// For a double or a time, as eight little-endian bytes.
template <class Value> void put_raw(std::string& out, const Value& value) {
  const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
  out.append(bytes.data(), bytes.size());
}

template <class Value> Value take_raw(std::string_view& bytes) {
  std::array<char, sizeof(Value)> raw{};
  require(bytes.size() >= raw.size());
  bytes.remove_prefix(bytes.copy(raw.data(), raw.size()));
  return std::bit_cast<Value>(raw);
}

template <class Enum> void put_enum(std::string& out, Enum value) {
  put_number(out, static_cast<std::uint64_t>(value));
}

template <class Enum> Enum take_enum(std::string_view& bytes, Enum last) {
  const std::uint64_t number = take_number(bytes);
  require(number <= static_cast<std::uint64_t>(last));
  return static_cast<Enum>(number);
}

}  // namespace tickfit::byte_fields
