#include "adapters/input/journal_ticks.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/core.h>

namespace tickfit {

bool journal_ticks::read(std::vector<tick>& ticks) {
  ticks.clear();
  while (ticks.size() < ticks_per_block && records_.read(record_)) {
    if (record_.what != event::kind::ticks) continue;
    std::vector<symbol_id> ids;
    ids.reserve(record_.names->size());
    for (const std::string& name : *record_.names) {
      if (ids.emplace_back(symbols_->intern(name)) == no_symbol) {
        throw data_error(fmt::format("{}: has more than {} symbols; raise --max-symbols",
                                     printable(survey_.folder().string()), with_commas(symbols_->max_symbols())));
      }
    }
    for (tick each : record_.ticks) {
      each.symbol = ids[each.symbol];
      // The daemon records what it is sent, and its engine refuses these.
      if (usable(each.price) && in_range(each.time) && each.kind != tick_kind::clock) ticks.push_back(each);
    }
  }
  return !ticks.empty();
}

}  // namespace tickfit
