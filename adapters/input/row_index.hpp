#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

namespace tickfit {

/// Where each field lies in a run of regular rows: each has the same number of columns, and quotes only around the
/// whole of the same ones. One pass over many rows costs a third of splitting them one by one.
/// Fields are not trimmed.
class row_index {
public:
  /// `lines` is whole lines that end in LF, with `record_padding` readable bytes after them.
  /// False if they are not regular.
  [[nodiscard]] bool build(std::string_view lines, char separator);

  [[nodiscard]] std::size_t rows() const noexcept { return rows_; }
  [[nodiscard]] std::size_t columns() const noexcept { return columns_; }

  /// Walks down one column.
  struct cursor {
    /// The field of the next row, without its quotes.
    [[nodiscard]] std::string_view next() noexcept {
      const std::string_view field{text + start[0] + before, text + start[1] - after};
      start += columns;
      return field;
    }

    const char* text;
    const std::uint32_t* start;
    std::size_t columns;
    std::size_t before;
    std::size_t after;
  };

  /// Columns count from 1.
  [[nodiscard]] cursor column(std::size_t number) const noexcept {
    return {text_, &starts_[number - 1], columns_, margins_[number].before, margins_[number].after};
  }

private:
  /// The bytes around a column's text, up to the next field.
  struct margin {
    std::uint32_t before;
    std::uint32_t after;
  };

  [[nodiscard]] bool find_margins(std::size_t quotes);

  std::vector<margin> margins_;
  const char* text_ = nullptr;
  std::vector<std::uint32_t> starts_;  // of each field, and of what follows the last
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::uint32_t line_end_size_ = 1;
};

}  // namespace tickfit
