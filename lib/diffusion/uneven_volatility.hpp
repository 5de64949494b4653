#pragma once
#include "tickfit/diffusion/lag_table.hpp"

namespace tickfit {

/// Whether the size of the moves differs so much by level that a test of reversion must weigh the rows
/// by it, and then no longer reaches `least_score`. A price that has lost most of its value looks
/// reverting to the plain test, because its moves have shrunk with it.
[[nodiscard]] bool uneven_volatility_explains(const lag_table& table, double least_score) noexcept;

}  // namespace tickfit
