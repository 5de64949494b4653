#pragma once
#include "tickfit/pairs/universe.hpp"

#include <algorithm>

namespace tickfit {

/// The test of Engle and Granger (1987) in both orders: the Dickey-Fuller t of one leg's least-squares residual on the
/// other and a constant.
struct engle_granger_pair {
  column_pair legs;
  double t_ab = 0;  ///< of a on b
  double t_ba = 0;

  [[nodiscard]] double worse_t() const noexcept { return std::max(t_ab, t_ba); }
};

/// The asymptotic p-value of such a t (MacKinnon 1994).
[[nodiscard]] double engle_granger_p_value(double t) noexcept;

/// Tests each column of `left` with each of `right`; or, if that is empty, with each other one of `left`. No column may
/// have a NaN in the rows. In each result a < b; pairs with a constant leg or an exact relation are left out.
/// It takes lags + 2 matrix products, and then O(lags³) a pair. Throws std::invalid_argument if `lags` is over
/// `most_lagged_steps`, or there are too few rows for them.
[[nodiscard]] std::vector<engle_granger_pair> engle_granger_block(const universe& prices, row_range rows,
                                                                  std::span<const std::uint32_t> left,
                                                                  std::span<const std::uint32_t> right,
                                                                  std::size_t lags);

}  // namespace tickfit
