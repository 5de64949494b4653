#pragma once
#include <cstdint>
#include <string>
#include <string_view>

namespace tickfit {

enum class column_role : std::uint8_t {
  unknown,
  time,       ///< a whole time, or a time of day
  date,       ///< a date, or a whole time
  bar_start,  ///< a time that says it is a bar's first moment
  bar_end,
  symbol,
  close,
  adjusted_close,
  price,
  last,   ///< the last trade, which beside a quote is not the row's own price
  value,  ///< a word for the price only where there is no better
  bid,
  ask,
  open,
  volume,
  split,
  venue,   ///< an exchange, a class of shares or the like, which may tell a symbol's series apart
  action,  ///< the rows are order-book events, whose `price` is that of an order
  other,   ///< known to be none of these
};

struct column_meaning {
  column_role role = column_role::unknown;
  std::size_t rank = 0;  ///< among columns of one role, the lowest is taken
};

/// Lower case, with only letters and digits, and without a bracketed unit: "<Adj Close> (USD)" is "adjclose".
/// Of a JSON pointer only the last key counts.
[[nodiscard]] std::string plain_name(std::string_view header);

/// Whether the header is a usual one for the futures contract of each row.
[[nodiscard]] bool names_a_contract(std::string_view header);

/// Whether a column of whole numbers with this header, which is one for symbols, can still hold them.
[[nodiscard]] bool may_number_symbols(std::string_view header);

/// What a column with this header usually holds.
[[nodiscard]] column_meaning meaning_of(std::string_view header);

}  // namespace tickfit
