#pragma once

#include "tickfit/core/tick.hpp"

#include <string>
#include <vector>

namespace tickfit {

/// Lays rows of UTF-8 cells out in columns: the first `left_columns` flush left, the rest flush right.
[[nodiscard]] std::string aligned(const std::vector<std::vector<std::string>>& rows, std::size_t left_columns);

/// `value` to the digits that an error of `uncertainty` leaves meaningful; up to nine if that is 0.
[[nodiscard]] std::string rounded(double value, double uncertainty);

/// 2026-01-01T10:00:00Z as "2026-01-01 10:00:00", or as its date if that is midnight.
[[nodiscard]] std::string short_time(timestamp moment);

}  // namespace tickfit
