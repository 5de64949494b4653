#include "adapters/input/file_seam.hpp"

#include "tickfit/core/symbol_table.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace tickfit {
namespace {

bool same_at_seam(const tick& a, const tick& b) noexcept {
  return a.symbol == b.symbol && a.kind == b.kind && (a.price == b.price || !a.has_price());
}

/// The longest end of `before` that begins `after`, by the prefix function of Knuth, Morris and Pratt (1977).
std::size_t longest_shared_run(std::span<const tick> before, std::span<const tick> after) {
  std::vector<std::size_t> fallback(after.size() + 1);
  const auto extend = [&](std::size_t run, const tick& next) {
    while (run > 0 && (run == after.size() || !same_at_seam(after[run], next))) run = fallback[run];
    return same_at_seam(after[run], next) ? run + 1 : 0;
  };
  for (std::size_t at = 1; at < after.size(); ++at) fallback[at + 1] = extend(fallback[at], after[at]);
  std::size_t run = 0;
  for (const tick& each : before) run = extend(run, each);
  return run;
}

struct seam_side {
  explicit seam_side(std::span<const tick> ticks) {
    for (const tick& each : ticks) {
      if (each.symbol >= unwanted_symbol) continue;
      const auto [known, added] = last.try_emplace(each.symbol, each);
      has_ties = has_ties || !added;
      known->second = each;
    }
  }

  std::map<symbol_id, tick> last;
  bool has_ties = false;
};

}  // namespace

std::optional<std::size_t> overlap_at_seam(std::span<const tick> before, std::span<const tick> after, bool has_ties) {
  const seam_side ending(before);
  const seam_side beginning(after);
  bool share_symbol = false;
  bool share_tick = false;
  for (const auto& [symbol, latest] : beginning.last) {
    const auto other = ending.last.find(symbol);
    share_symbol = share_symbol || other != ending.last.end();
    share_tick = share_tick || (other != ending.last.end() && same_at_seam(other->second, latest));
  }
  if (!share_symbol || (share_tick && !has_ties && !ending.has_ties && !beginning.has_ties)) return std::nullopt;

  // A price that stands still, or bounces between the quotes, matches a short run by chance.
  constexpr std::size_t convincing_changes = 10;
  const std::size_t run = longest_shared_run(before, after);
  std::size_t changes = 0;
  for (std::size_t at = 1; at < run; ++at) changes += std::size_t{!same_at_seam(after[at - 1], after[at])};
  const bool identical = run == before.size() && run == after.size();
  return changes >= (identical ? 1 : convincing_changes) ? run : 0;
}

}  // namespace tickfit
