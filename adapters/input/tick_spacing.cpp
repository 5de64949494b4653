#include "adapters/input/tick_spacing.hpp"

#include <algorithm>
#include <map>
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
    const tick before = std::exchange(last.try_emplace(next.symbol, next).first->second, next);
    const timestamp previous = before.time;
    conflicts += std::size_t{next.time == previous && next.price != before.price};
    if (next.time == previous || next.symbol >= unwanted_symbol) continue;
    const auto [earlier, later] = std::minmax(previous, next.time);
    gaps.push_back(std::min(later, earlier + longest) - earlier);
    backwards += std::size_t{next.time < previous};
  }
  if (gaps.empty()) return {};
  std::ranges::sort(gaps);
  return {gaps[gaps.size() / 2], gaps[gaps.size() / 10],
          static_cast<double>(conflicts) / static_cast<double>(ticks.size()), 2 * backwards > gaps.size()};
}

}  // namespace tickfit
