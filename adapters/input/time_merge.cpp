#include "adapters/input/time_merge.hpp"

#include <algorithm>

namespace tickfit {

time_merge::time_merge(std::span<tick_source* const> sources) {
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
  heads_.emplace(std::min(from.block[from.next].time, behind.time), source);
}

bool time_merge::repeats(const tick& next, std::size_t source) {
  constexpr std::size_t most_remembered = 4096;
  if (next.symbol >= unwanted_symbol) return false;
  if (next.symbol >= latest_.size()) latest_.resize(std::size_t{next.symbol} + 1);
  latest_ticks& latest = latest_[next.symbol];
  if (next.time != latest.time) {
    latest.time = next.time;
    latest.source = source;
    latest.prices.clear();
  }
  if (source != latest.source) return std::ranges::count(latest.prices, next.price) > 0;
  if (latest.prices.size() < most_remembered) latest.prices.push_back(next.price);
  return false;
}

}  // namespace tickfit
