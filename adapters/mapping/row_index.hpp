#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

namespace tickfit {

/// Where each field lies in a run of regular rows: no quotes, and the same number of columns in each.
/// One pass over many rows costs a third of splitting them one by one. Fields are not trimmed.
class row_index {
public:
  /// `lines` is whole lines that end in LF, with `record_padding` readable bytes after them.
  /// False if they are not regular.
  [[nodiscard]] bool build(std::string_view lines, char separator);

  [[nodiscard]] std::size_t rows() const noexcept { return rows_; }
  [[nodiscard]] std::size_t columns() const noexcept { return columns_; }

  /// Columns `first` to `last` of a row, counted from 1, without any CR at the end.
  [[nodiscard]] std::string_view fields(std::size_t row, std::size_t first, std::size_t last) const noexcept {
    const std::uint32_t* const starts = &starts_[row * columns_];
    return {text_ + starts[first - 1], text_ + starts[last] - (last == columns_ ? line_end_size_ : 1)};
  }

  [[nodiscard]] std::string_view field(std::size_t row, std::size_t column) const noexcept {
    return fields(row, column, column);
  }

private:
  const char* text_ = nullptr;
  std::vector<std::uint32_t> starts_;  // of each field, and of what follows the last
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t line_end_size_ = 1;
};

}  // namespace tickfit
