#pragma once

#include "adapters/output/table_parts.hpp"

namespace tickfit {

enum class table_detail : std::uint8_t {
  intervals,  ///< each value has its interval
  values,
  one_line,  ///< for each series, even of a fit that has no headline
};

/// The estimates of one fit, for the first `most_series` of those that have it. There must be one. Columns that do not
/// fit in `width` go on below, unless each series has one line.
[[nodiscard]] std::string detail_table(const fit_declaration& fit, std::span<const listed_series> series,
                                       table_detail detail, std::size_t most_series, std::size_t width);

}  // namespace tickfit
