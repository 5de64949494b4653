#pragma once
#include "adapters/input/column_choice.hpp"
#include "adapters/input/file_description.hpp"

namespace tickfit {

/// Completes `file` from a table of its first rows: its fields, and how it writes numbers and times.
/// Returns the columns that it chose.
column_choice recognise_layout(file_description& file, const table_shape& table, const read_options& options);

/// The first date in a file's name, as in 2012-06-21 or 20140505.
[[nodiscard]] std::optional<std::chrono::sys_days> date_in_name(const std::string& path);

/// A file's name without its folders, endings and dates, so that daily files of one symbol share it;
/// or the first group of the regular expression `pattern`, if that is found in the path.
[[nodiscard]] std::string symbol_from_name(const std::string& path, const std::string& pattern);

}  // namespace tickfit
