#pragma once
#include "adapters/input/column_finder.hpp"

// Checks of the columns that were chosen against the rows of the sample. Each throws a data_error that names the way
// out.
namespace tickfit {

/// Rows that are orders, or changes to a book, hold no price of the market.
void refuse_book_events(const column_finder& columns);

/// An unused column tells series apart if the price jumps whenever its text changes.
void refuse_mixed_series(const column_finder& columns);

/// A layout's price lies between the two columns that it names, unless the file has another layout.
void refuse_price_outside(const column_finder& columns, const std::string& low, const std::string& high);

}  // namespace tickfit
