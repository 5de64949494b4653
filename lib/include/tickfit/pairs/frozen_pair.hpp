#pragma once
#include "tickfit/pairs/pair_scan.hpp"

namespace tickfit {

struct trade_terms {
  double cost = 0;  ///< of a round trip: in the spread's unit, or if `relative` as a share of the legs' gross value
  bool relative = false;
  bool logarithms = false;  ///< the samples are logarithms of prices
  bool bars = true;
};

/// What became of a pair whose hedge and levels were frozen at the end of its window.
struct followed_pair {
  std::optional<double> entry_low;  ///< without these two it is never traded
  std::optional<double> entry_high;
  std::size_t trades = 0;  ///< positions taken
  double net_return = 0;   ///< after costs, as a share of the legs' gross value when it was frozen
  bool reverted = false;   ///< by the two-way test at 5%, which needs `min_bars` rows
};

/// Follows a pair over the rows that come straight after its window. It goes long one spread at the row after one at or
/// below `entry_low`, and short at the row after one at or above `entry_high`. These are Bertram's levels for the
/// window's mean and deviation. It closes at the last row that has both prices.
[[nodiscard]] followed_pair follow_pair(const universe& prices, const scanned_pair& pair, row_range rows,
                                        const trade_terms& terms);

}  // namespace tickfit
