#pragma once
#include "adapters/output/estimate_columns.hpp"

#include <cstring>

namespace tickfit {

/// The chosen cells of one solve as bytes, in which a row goes from its series' thread to a frame or a columnar file.
/// The series comes first. A number, time or count takes eight bytes, and a text its length in four and then itself.
class packed_row {
public:
  static constexpr std::int64_t no_count = -1;

  /// Any number of threads may call it at once.
  static void append(std::string& out, const estimate_columns& columns, const solve_result& solve);

  /// The bytes must outlive it.
  explicit packed_row(std::string_view bytes) noexcept : next_(bytes.data()) {}

  // Each reads the next cell, which must be of its kind.

  /// NaN where there is none.
  [[nodiscard]] double number() noexcept { return read<double>(); }
  /// A time in nanoseconds, a count, or `no_count`.
  [[nodiscard]] std::int64_t integer() noexcept { return read<std::int64_t>(); }
  [[nodiscard]] std::string_view text() noexcept {
    const auto size = read<std::uint32_t>();
    const std::string_view value{next_, size};
    next_ += size;
    return value;
  }

private:
  template <class Value> [[nodiscard]] Value read() noexcept {
    Value value{};
    std::memcpy(&value, next_, sizeof value);
    next_ += sizeof value;
    return value;
  }

  const char* next_;
};

}  // namespace tickfit
