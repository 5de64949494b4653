#include "adapters/input/bar_watch.hpp"

#include "adapters/input/input_counts.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

#include <bit>
#include <fmt/core.h>

namespace tickfit {

bool bar_watch::read(std::vector<tick>& ticks) {
  if (!source_->read(ticks)) return false;
  for (const tick& next : ticks) {
    if (next.symbol >= unwanted_symbol || !next.has_price()) continue;
    const std::size_t slot = contract_table::slot_of(next.symbol);
    if (slot >= latest_.size()) latest_.resize(slot + 1);
    latest_bar& latest = latest_[slot];
    if (next.time != latest.time) {
      latest.time = next.time;
      latest.price = next.price;
      latest.doubled <<= 1U;
    } else if (next.price != latest.price && (latest.doubled & 1U) == 0) {
      see_second_price(next, latest);
    }
  }
  return true;
}

void bar_watch::see_second_price(const tick& next, latest_bar& latest) {
  constexpr int most_corrections = 2;  // in the last 32 bars
  latest.doubled |= 1U;
  const symbol_id series = contract_table::is_contract(next.symbol) ? contracts_->at(next.symbol).series : next.symbol;
  const std::string symbol = printable((*symbols_)[series]);
  const std::string bar = fmt::format("{} and {} at {}", latest.price, next.price, format_time(next.time));
  if (std::popcount(latest.doubled) > most_corrections) {
    throw data_error(fmt::format("{} has several prices for a day or bar, such as {}; {}", symbol, bar, advice_));
  }
  if (notes_.size() < input_counts::max_examples)
    notes_.push_back(fmt::format("{} has two prices for one bar: {}", symbol, bar));
}

}  // namespace tickfit
