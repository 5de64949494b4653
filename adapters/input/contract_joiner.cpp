#include "adapters/input/contract_joiner.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <set>

namespace tickfit {

bool contracts_follow(std::span<const tick> ticks, const contract_table& contracts) {
  using lifetime = std::pair<timestamp, timestamp>;
  std::map<symbol_id, lifetime> lifetimes;
  for (const tick& each : ticks) {
    if (!contract_table::is_contract(each.symbol)) continue;
    auto& [first, last] = lifetimes.try_emplace(each.symbol, each.time, each.time).first->second;
    first = std::min(first, each.time);
    last = std::max(last, each.time);
  }
  std::map<symbol_id, std::multiset<lifetime>> by_series;
  for (const auto& [number, life] : lifetimes) by_series[contracts.at(number).series].insert(life);
  const auto overlap = [](const lifetime& earlier, const lifetime& later) {
    return later.first < earlier.second || later.first == earlier.first;
  };
  const auto in_turn = [&](const auto& series) {
    return std::ranges::adjacent_find(series.second, overlap) == series.second.end();
  };
  // A list of options may give each contract one row.
  const bool any_roll = lifetimes.size() > by_series.size() && 2 * lifetimes.size() <= ticks.size();
  return any_roll && std::ranges::all_of(by_series, in_turn);
}

bool contract_joiner::read(std::vector<tick>& ticks) {
  ticks.clear();
  while (ticks.empty() && source_->read(block_)) {
    for (const tick& each : block_) take(each, ticks);
  }
  if (!ticks.empty()) return true;
  roll(ticks);
  refuse_mostly_stale();
  return !ticks.empty();
}

void contract_joiner::take(const tick& next, std::vector<tick>& out) {
  if (!waiting_.empty() && (next.time != waiting_.front().time || waiting_.size() == ticks_per_block)) roll(out);
  if (!contract_table::is_contract(next.symbol)) {
    out.push_back(next);
    return;
  }
  series_state& series = series_of(next);
  if (series.front == no_symbol) series.front = next.symbol;
  if (next.symbol == series.front) {
    give(next, out);
  } else if (const auto left = left_.find(next.symbol); left != left_.end()) {
    skip_stale(next, left->second);
  } else if (next.time < series.time) {
    ++skipped_;
  } else {
    waiting_.push_back(next);
  }
}

void contract_joiner::give(tick next, std::vector<tick>& out) {
  series_state& series = series_of(next);
  series.time = next.time;
  ++series.used;
  next.symbol = contracts_->at(next.symbol).series;
  out.push_back(next);
}

void contract_joiner::roll(std::vector<tick>& out) {
  std::set<const series_state*> rolled;
  for (tick& next : waiting_) {
    series_state& series = series_of(next);
    next.after_roll = next.symbol != series.front;
    if (next.after_roll) {
      if (!rolled.insert(&series).second) refuse(series.front, next.symbol, next.time);
      left_[series.front] = {std::chrono::floor<std::chrono::days>(next.time)};
      series.front = next.symbol;
    }
    give(next, out);
  }
  waiting_.clear();
}

void contract_joiner::skip_stale(const tick& next, left_contract& left) {
  constexpr int most_days = 10;
  series_state& series = series_of(next);
  ++skipped_;
  ++series.stale;
  series.last_stale = next.symbol;
  const auto day = std::chrono::floor<std::chrono::days>(next.time);
  if (day <= left.last_day) return;
  left.last_day = day;
  ++left.days;
  if (left.days > most_days) refuse(next.symbol, series.front, next.time);
}

/// An input may end before the days have added up.
void contract_joiner::refuse_mostly_stale() const {
  constexpr std::uint64_t few = 3;
  for (const auto& [symbol, series] : series_) {
    if (series.stale > few && 2 * series.stale > series.used) refuse(series.last_stale, series.front, series.time);
  }
}

void contract_joiner::refuse(symbol_id one, symbol_id other, timestamp time) const {
  throw data_error(fmt::format("the contracts {} and {} run side by side on {}, so no front contract is evident; keep "
                               "only the front one's rows, or name their column with --symbol to read each by itself",
                               printable(contracts_->at(one).name), printable(contracts_->at(other).name),
                               format_date(time)));
}

}  // namespace tickfit
