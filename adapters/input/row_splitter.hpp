#pragma once
#include "adapters/input/byte_mask.hpp"
#include "adapters/input/layout.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace tickfit {

/// Splits a row of delimited text into trimmed fields, with quotes as in RFC 4180. If the separator is
/// a space, a run of spaces counts as one.
class row_splitter {
public:
  explicit row_splitter(char separator) : separator_(separator), fields_(initial_fields) {}

  /// Returns the number of columns: 0 if a quote is left open, or there are over `max_row_columns`.
  /// The fields are valid while the row is, and until the next call.
  std::size_t split(std::string_view padded_row);

  /// Indexed by column from 1; entry 0 is free for the caller.
  [[nodiscard]] std::string_view* fields() noexcept { return fields_.data(); }

  /// Splits any text, padded or not, into strings of their own.
  [[nodiscard]] static std::vector<std::string> split_copy(std::string_view row, char separator);

private:
  static constexpr std::size_t initial_fields = 2 * record_padding;

  std::size_t split_with_quotes(std::string_view row);
  bool make_room(std::size_t columns);

  char separator_;
  std::vector<std::string_view> fields_;
  std::string unquoted_;
};

}  // namespace tickfit
