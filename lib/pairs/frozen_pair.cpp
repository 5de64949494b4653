#include "tickfit/pairs/frozen_pair.hpp"

#include "tickfit/pairs/bertram.hpp"
#include "tickfit/pairs/two_way_test.hpp"
#include "tickfit/window/windowed.hpp"

namespace tickfit {
namespace {

bool frozen_spread_reverts(std::span<const double> spread, bool bars) {
  constexpr double score_at_5_percent = -2.448;
  if (spread.size() < min_bars) return false;
  windowed<two_way_test> test({.window = spread.size(), .bars = bars});
  test.assign(spread);
  const two_way_estimate found = test.solve();
  return found.status == status::ok && found.score < score_at_5_percent;
}

}  // namespace

followed_pair follow_pair(const universe& prices, const scanned_pair& pair, row_range rows, const trade_terms& terms) {
  const std::vector<double>& a = prices.columns[pair.legs.a].values;
  const std::vector<double>& b = prices.columns[pair.legs.b].values;
  std::vector<double> spread(rows.size());
  for (std::size_t row = rows.first; row < rows.end; ++row) spread[row - rows.first] = a[row] - pair.hedge * b[row];
  std::erase_if(spread, [](double value) { return !usable(value); });

  followed_pair result;
  result.reverted = frozen_spread_reverts(spread, terms.bars);
  const double gross = terms.logarithms ? 1 + std::abs(pair.hedge)
                                        : std::abs(a[rows.first - 1]) + std::abs(pair.hedge * b[rows.first - 1]);
  const double cost = terms.relative ? terms.cost * gross : terms.cost;
  // The levels depend on the rate only through the stationary deviation, which at a rate of 1/2 is sigma.
  const std::optional<bertram_levels> levels = bertram_levels::of(0.5, pair.deviation, cost);
  if (!levels || !(gross > 0)) return result;
  const double low = pair.mean - levels->half_width;
  const double high = pair.mean + levels->half_width;
  result.entry_low = low;
  result.entry_high = high;

  double position = 0;
  double profit = 0;
  double signal = pair.last;
  for (std::size_t row = 0; row < spread.size(); ++row) {
    profit += position * (spread[row] - signal);
    const double wanted = signal <= low ? 1 : signal >= high ? -1 : position;
    if (wanted != position && row + 1 < spread.size()) {
      position = wanted;
      ++result.trades;
    }
    signal = spread[row];
  }
  result.net_return = (profit - cost * static_cast<double>(result.trades)) / gross;
  return result;
}

}  // namespace tickfit
