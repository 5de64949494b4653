#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tickfit {

/// The rows [first, end).
struct row_range {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const noexcept { return end - first; }
};

/// The samples of many series on shared rows.
struct universe {
  struct column {
    std::vector<double> values;  ///< one for each row; NaN before a listing, and in a hole
    std::vector<bool> breaks;    ///< empty, or for each row whether it follows a break

    [[nodiscard]] std::span<const double> in(row_range rows) const noexcept {
      return std::span(values).subspan(rows.first, rows.size());
    }
  };

  std::vector<column> columns;
};

/// Two columns of a universe. Their spread is a - hedge * b.
struct column_pair {
  std::uint32_t a = 0;
  std::uint32_t b = 0;
};

}  // namespace tickfit
