#include "adapters/input/tick_spacing.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

namespace tickfit {

tick_spacing spacing_of(std::span<const tick> ticks) {
  constexpr duration longest = std::chrono::days{3650};
  std::map<symbol_id, tick> last;
  std::vector<duration> gaps;
  std::size_t backwards = 0;
  std::size_t conflicts = 0;
  for (const tick& next : ticks) {
    if (!next.has_price()) continue;
    const tick before = std::exchange(last.try_emplace(next.symbol, next).first->second, next);
    const timestamp previous = before.time;
    conflicts += std::size_t{next.time == previous && next.price != before.price};
    if (next.time == previous || next.symbol >= unwanted_symbol) continue;
    const auto [earlier, later] = std::minmax(previous, next.time);
    gaps.push_back(std::min(later, earlier + longest) - earlier);
    backwards += std::size_t{next.time < previous};
  }
  const double conflicting_share =
      static_cast<double>(conflicts) / static_cast<double>(std::max<std::size_t>(ticks.size(), 1));
  if (gaps.empty()) return {.conflicting_share = conflicting_share};
  std::ranges::sort(gaps);
  tick_spacing spacing{gaps[gaps.size() / 2], gaps[gaps.size() / 10], conflicting_share, 2 * backwards > gaps.size()};
  for (const duration gap : gaps) {
    spacing.common = duration{std::gcd(spacing.common.count(), gap.count())};
    if (std::chrono::abs(gap - spacing.shortest_usual) <= spacing.shortest_usual / 20)
      spacing.share_shortest += 1 / static_cast<double>(gaps.size());
  }
  return spacing;
}

bool trades_at_weekends(std::span<const tick> ticks) {
  using namespace std::chrono;
  // In UTC, no market's Friday lasts longer than this into Saturday, and no Monday starts earlier on Sunday.
  constexpr duration margin = 6h;
  constexpr std::size_t one_in = 12;
  std::size_t prices = 0;
  std::size_t saturdays = 0;
  std::size_t sundays = 0;
  timestamp first = latest_time;
  timestamp last = earliest_time;
  for (const tick& each : ticks) {
    if (!each.has_price() || each.symbol >= unwanted_symbol) continue;
    const timestamp time = each.kind == tick_kind::daily ? each.time + 12h : each.time;
    const sys_days date = floor<days>(time);
    ++prices;
    saturdays += std::size_t{weekday{date} == Saturday && time - date >= margin};
    sundays += std::size_t{weekday{date} == Sunday && time - date < 24h - margin};
    first = std::min(first, time);
    last = std::max(last, time);
  }
  const sys_days first_date = floor<days>(first);
  const bool spans_saturday = last >= first_date + (Saturday - weekday{first_date}) + days{1};
  const std::size_t counted = saturdays > 0 || !spans_saturday ? saturdays + sundays : 0;
  return counted * one_in > prices;
}

duration session_length_of(std::span<const tick> ticks, bool bars) {
  using namespace std::chrono_literals;
  const auto is_intraday = [](const tick& each) {
    return each.kind == tick_kind::price && each.symbol < unwanted_symbol;
  };
  std::vector<std::size_t> counts;
  for (const tick& each : ticks) {
    if (!is_intraday(each)) continue;
    if (each.symbol >= counts.size()) counts.resize(std::size_t{each.symbol} + 1);
    ++counts[each.symbol];
  }
  const auto busiest = static_cast<symbol_id>(std::ranges::max_element(counts) - counts.begin());
  std::vector<tick> own;
  for (const tick& each : ticks) {
    if (is_intraday(each) && each.symbol == busiest) own.push_back(each);
  }
  const tick_spacing spacing = spacing_of(own);
  if (spacing.median == 0s) return {};
  const duration shortest_night = std::max<duration>(6h, 2 * spacing.median);
  const duration lead_in = bars || spacing.median == spacing.shortest_usual ? spacing.median : 0s;
  std::vector<duration> lengths{lead_in};
  timestamp last = own.front().time;
  for (const tick& each : own) {
    if (each.time >= last + shortest_night) {
      lengths.push_back(lead_in);
    } else if (each.time > last) {
      lengths.back() += each.time - last;
    }
    last = std::max(last, each.time);
  }
  if (lengths.size() == 1) return {};
  // The first and last may be cut short, so of two the longer is taken.
  if (lengths.size() > 2) lengths = {lengths.begin() + 1, lengths.end() - 1};
  std::ranges::sort(lengths);
  return std::min<duration>(lengths[lengths.size() / 2], 24h);
}

}  // namespace tickfit
