#pragma once
#include "adapters/input/column_choice.hpp"
#include "adapters/input/file_description.hpp"

namespace tickfit {

/// Completes `file` from a table of its first rows: its fields, and how it writes numbers and times.
/// Returns the columns that it chose.
column_choice recognise_layout(file_description& file, const table_shape& table, const read_options& options);

}  // namespace tickfit
