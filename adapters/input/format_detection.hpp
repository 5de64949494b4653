#pragma once
#include "adapters/input/layout.hpp"

#include <optional>
#include <span>
#include <string>

namespace tickfit {

// How a file spells its numbers, times and name, each judged from a sample of one column's cells.

using cell_sample = std::span<const std::string_view>;

/// The mark that most of the telling cells prove; empty if none tells.
[[nodiscard]] std::optional<char> decimal_mark_of(cell_sample cells);

/// `named_date` says that the header calls the column a date, so that 45000 is a spreadsheet's day.
/// Empty if the numbers could as well be days, years or packed dates as seconds.
[[nodiscard]] std::optional<time_format> time_format_of(cell_sample cells, bool named_date);

struct date_evidence {
  bool ambiguous = false;  ///< the date reads differently in the two orders
  std::optional<date_order> proves;
};
[[nodiscard]] date_evidence date_order_of(std::string_view cell);

/// The first date in a file's name, as in 2012-06-21 or 20140505.
[[nodiscard]] std::optional<std::chrono::sys_days> date_in_name(const std::string& path);

/// A file's name without its folders, endings and dates, so that daily files of one symbol share it;
/// or the first group of the regular expression `pattern`, if that is found in the path.
[[nodiscard]] std::string symbol_from_name(const std::string& path, const std::string& pattern);

}  // namespace tickfit
