#pragma once
#include "adapters/input/column_finder.hpp"

namespace tickfit {

/// Chooses the columns of the time, the date and a bar's end: by their headers, and then by what they hold.
/// The symbol must have been chosen.
void choose_time(column_finder& columns, const record_layout& wanted);

/// Gives each price its own column of dates, where a table has several side by side.
void choose_own_times(column_finder& columns);

}  // namespace tickfit
