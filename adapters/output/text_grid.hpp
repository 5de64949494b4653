#pragma once

#include "tickfit/core/tick.hpp"

#include <string>
#include <vector>

namespace tickfit {

/// Lays rows of UTF-8 cells out in columns: the first `left_columns` flush left, the rest flush right.
[[nodiscard]] std::string aligned(const std::vector<std::vector<std::string>>& rows, std::size_t left_columns);

/// Of the widest line that `aligned` could give.
[[nodiscard]] std::size_t aligned_width(const std::vector<std::vector<std::string>>& rows);

/// As `aligned`, for rows of one length, but the columns that pass `width` go on in a block below, which repeats the
/// first column. A block leaves out its empty rows.
[[nodiscard]] std::string folded(const std::vector<std::vector<std::string>>& rows, std::size_t left_columns,
                                 std::size_t width);

/// Breaks the lines that pass `width` at spaces, and indents what follows a break.
[[nodiscard]] std::string wrapped(std::string_view lines, std::size_t width);

/// `value` to the digits that an error of `uncertainty` leaves meaningful; up to nine if that is 0.
[[nodiscard]] std::string rounded(double value, double uncertainty);

/// 2026-01-01T10:00:00Z as "2026-01-01 10:00:00", or as its date if that is midnight.
[[nodiscard]] std::string short_time(timestamp moment);

}  // namespace tickfit
