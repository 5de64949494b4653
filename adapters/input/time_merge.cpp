#include "adapters/input/time_merge.hpp"

#include "adapters/input/contract_table.hpp"
#include "adapters/input/file_seam.hpp"

#include <algorithm>

namespace tickfit {

time_merge::time_merge(std::span<tick_source* const> sources, zone days) : days_(std::move(days)) {
  for (tick_source* const source : sources) streams_.push_back({source, {}});
}

bool time_merge::read(std::vector<tick>& ticks) {
  if (streams_.size() == 1) return streams_.front().source->read(ticks);
  if (!started_) start();
  ticks.clear();
  while (ticks.size() < ticks_per_block && !heads_.empty()) {
    if (!beginnings_.empty()) join_due();
    const std::size_t source = heads_.top().second;
    heads_.pop();
    stream& from = streams_[source];
    if (from.next == from.block.size()) continue;  // another has taken over its ticks
    from.begun = true;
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

void time_merge::start() {
  started_ = true;
  for (std::size_t source = 0; source < streams_.size(); ++source) {
    enqueue(source);
    const std::vector<tick>& first = streams_[source].block;
    if (!first.empty() && first.front().kind != tick_kind::daily) beginnings_[first.front().time].push_back(source);
  }
}

void time_merge::join_due() {
  while (!beginnings_.empty() && beginnings_.begin()->first <= heads_.top().first) {
    join_at(beginnings_.begin()->first, beginnings_.begin()->second);
    beginnings_.erase(beginnings_.begin());
  }
}

void time_merge::join_at(timestamp time, std::span<const std::size_t> beginning) {
  const auto ends_now = [&](stream& each) {
    const std::size_t count = ticks_at(each, time).size();
    return count > 0 && !look_ahead(each, count + 1);
  };
  std::vector<stream*> ending;
  for (stream& each : streams_) {
    if (ends_now(each)) ending.push_back(&each);
  }
  // A source that lies wholly within this time goes between the other two.
  std::vector<std::size_t> order(beginning.begin(), beginning.end());
  std::ranges::stable_partition(order, [&](std::size_t source) { return ends_now(streams_[source]); });
  for (const std::size_t source : order) {
    stream& later = streams_[source];
    if (later.begun) continue;
    const bool brief = ends_now(later);
    for (stream* const earlier : ending) {
      if (earlier == &later || earlier->block.empty() || (brief && !earlier->begun)) continue;
      const std::span<const tick> before = ticks_at(*earlier, time);
      const std::span<const tick> after = ticks_at(later, time);
      const auto overlap = after.empty() ? std::nullopt : overlap_at_seam(before, after, earlier->has_ties);
      if (!overlap) continue;
      repeated_ += *overlap;
      later.block.insert(later.block.begin(), before.begin(), before.end() - static_cast<std::ptrdiff_t>(*overlap));
      later.begun = true;
      later.has_ties = earlier->has_ties;
      *earlier = {nullptr, {}};
      break;
    }
  }
}

std::span<const tick> time_merge::ticks_at(stream& from, timestamp time) {
  constexpr std::size_t most_ticks = std::size_t{1} << 18U;
  std::size_t count = 0;
  while (count < most_ticks && look_ahead(from, count + 1) && from.block[from.next + count].time == time) ++count;
  return std::span{from.block}.subspan(from.next, count);
}

bool time_merge::look_ahead(stream& from, std::size_t count) {
  while (from.block.size() - from.next < count && from.source != nullptr) {
    from.block.erase(from.block.begin(), from.block.begin() + static_cast<std::ptrdiff_t>(from.next));
    from.next = 0;
    if (!from.source->read(fresh_block_)) from.source = nullptr;
    from.block.insert(from.block.end(), fresh_block_.begin(), fresh_block_.end());
  }
  return from.block.size() - from.next >= count;
}

timestamp time_merge::turn_of(const tick& next) {
  if (next.kind != tick_kind::daily) return next.time;
  const local_time midnight{next.time.time_since_epoch() + std::chrono::days{1}};
  return days_.to_utc(midnight).later - duration{1};
}

/// A tick queues at the next tick's time if that is earlier, so that one wrong time cannot hold its source back.
void time_merge::enqueue(std::size_t source) {
  stream& from = streams_[source];
  if (from.block.size() - from.next < 2 && !look_ahead(from, 2) && from.next == from.block.size()) {
    from = {nullptr, {}};
    return;
  }
  const tick& behind = from.block[std::min(from.next + 1, from.block.size() - 1)];
  const timestamp turn = turn_of(from.block[from.next]);
  heads_.emplace(behind.has_price() ? std::min(turn, turn_of(behind)) : turn, source);
}

bool time_merge::repeats(const tick& next, std::size_t source) {
  constexpr std::size_t most_remembered = 16384;
  if (next.symbol >= unwanted_symbol) return false;
  const std::size_t slot = contract_table::slot_of(next.symbol);
  if (slot >= latest_.size()) latest_.resize(slot + 1);
  latest_ticks& latest = latest_[slot];
  const std::pair said{next.kind, next.price};
  if (next.time != latest.time) {
    latest.time = next.time;
    latest.source = source;
    latest.unmatched = 0;
    latest.prices.clear();
  } else if (source == latest.source) {
    streams_[source].has_ties = true;
  } else {
    latest.source = source;
    latest.unmatched = latest.prices.size();
  }
  const std::span unmatched = std::span{latest.prices}.first(latest.unmatched);
  if (const auto match = std::ranges::find(unmatched, said); match != unmatched.end()) {
    std::swap(*match, unmatched.back());
    --latest.unmatched;
    return true;
  }
  if (latest.prices.size() < most_remembered) latest.prices.push_back(said);
  return false;
}

}  // namespace tickfit
