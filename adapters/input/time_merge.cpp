#include "adapters/input/time_merge.hpp"

#include "adapters/input/contract_table.hpp"

#include <algorithm>

namespace tickfit {

time_merge::time_merge(std::span<tick_source* const> sources, zone days) : days_(std::move(days)) {
  for (tick_source* const source : sources) streams_.push_back({source, {}});
}

bool time_merge::read(std::vector<tick>& ticks) {
  if (streams_.size() == 1) return streams_.front().source->read(ticks);
  for (std::size_t source = 0; !started_ && source < streams_.size(); ++source) enqueue(source);
  started_ = true;
  ticks.clear();
  while (ticks.size() < ticks_per_block && !heads_.empty()) {
    const std::size_t source = heads_.top().second;
    heads_.pop();
    stream& from = streams_[source];
    const tick& next = from.block[from.next];
    ++from.next;
    if (repeats(next, source)) {
      ++repeated_;
    } else {
      ticks.push_back(next);
    }
    enqueue(source);
  }
  return !ticks.empty();
}

timestamp time_merge::turn_of(const tick& next) {
  if (next.kind != tick_kind::daily) return next.time;
  const local_time midnight{next.time.time_since_epoch() + std::chrono::days{1}};
  return days_.to_utc(midnight).later - duration{1};
}

/// A tick queues at the next tick's time if that is earlier, so that one wrong time cannot hold its source back.
void time_merge::enqueue(std::size_t source) {
  stream& from = streams_[source];
  while (from.block.size() - from.next < 2 && from.source != nullptr) {
    from.block.erase(from.block.begin(), from.block.begin() + static_cast<std::ptrdiff_t>(from.next));
    from.next = 0;
    if (!from.source->read(fresh_block_)) from.source = nullptr;
    from.block.insert(from.block.end(), fresh_block_.begin(), fresh_block_.end());
  }
  if (from.next == from.block.size()) {
    from = {nullptr, {}};
    return;
  }
  const tick& behind = from.block[std::min(from.next + 1, from.block.size() - 1)];
  const timestamp turn = turn_of(from.block[from.next]);
  heads_.emplace(behind.has_price() ? std::min(turn, turn_of(behind)) : turn, source);
}

bool time_merge::repeats(const tick& next, std::size_t source) {
  constexpr std::size_t most_remembered = 4096;
  if (next.symbol >= unwanted_symbol) return false;
  const std::size_t slot = contract_table::slot_of(next.symbol);
  if (slot >= latest_.size()) latest_.resize(slot + 1);
  latest_ticks& latest = latest_[slot];
  const std::pair said{next.kind, next.price};
  if (next.time != latest.time) {
    latest.time = next.time;
    latest.source = source;
    latest.prices.clear();
  }
  if (source != latest.source) return std::ranges::count(latest.prices, said) > 0;
  if (latest.prices.size() < most_remembered) latest.prices.push_back(said);
  return false;
}

}  // namespace tickfit
