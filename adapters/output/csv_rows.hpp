#pragma once
#include "adapters/output/estimate_columns.hpp"

/// The table of estimates as CSV.
namespace tickfit {

void append_csv_header(std::string& out, const estimate_columns& columns, const sweep_tags& tags);

/// Any number of threads may call it at once. Each keeps up to 640 KiB of the text that it has written, since most
/// cells repeat from one row of a series to the next.
void append_csv_row(std::string& out, const estimate_columns& columns, const solve_result& solve,
                    const sweep_tags& tags);

}  // namespace tickfit
