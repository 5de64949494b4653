#pragma once
#include "tickfit/core/tick.hpp"

#include <algorithm>
#include <vector>

namespace tickfit {

/// The times in [from, to). Ticks that carry a date are held from the date of `from`, and before that of `to`.
struct time_span {
  timestamp from = timestamp::min();
  timestamp to = timestamp::max();
  /// How far the clock that gives their dates is ahead of UTC.
  duration from_offset{};
  duration to_offset{};

  [[nodiscard]] bool is_everything() const noexcept { return from == timestamp::min() && to == timestamp::max(); }
  [[nodiscard]] bool holds(timestamp time) const noexcept { return time >= from && time < to; }

  [[nodiscard]] bool keeps(const tick& each) const noexcept {
    constexpr std::chrono::days day{1};
    const bool is_split = each.kind == tick_kind::split;
    if (is_split && each.time == earliest_time) return true;
    const bool dated = each.kind == tick_kind::daily || (is_split && each.time == floor<std::chrono::days>(each.time));
    if (!dated) return holds(each.time);
    const timestamp end = each.time + day;
    return end - from_offset > from && end - to_offset <= to;
  }

  void cut(std::vector<tick>& ticks) const {
    if (!is_everything()) std::erase_if(ticks, [this](const tick& each) { return !keeps(each); });
  }
};

/// The earliest and the latest time of some prices.
struct time_extent {
  timestamp first = timestamp::max();
  timestamp last = timestamp::min();

  [[nodiscard]] bool empty() const noexcept { return first > last; }
  void add(const std::vector<tick>& ticks) noexcept {
    for (const tick& each : ticks) {
      if (!each.has_price() || each.symbol >= unwanted_symbol || !in_range(each.time)) continue;
      first = std::min(first, each.time);
      last = std::max(last, each.time);
    }
  }
};

}  // namespace tickfit
