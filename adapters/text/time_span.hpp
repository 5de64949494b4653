#pragma once
#include "tickfit/core/tick.hpp"

#include <vector>

namespace tickfit {

/// The times in [from, to).
struct time_span {
  timestamp from = timestamp::min();
  timestamp to = timestamp::max();

  [[nodiscard]] bool is_everything() const noexcept { return from == timestamp::min() && to == timestamp::max(); }
  [[nodiscard]] bool holds(timestamp time) const noexcept { return time >= from && time < to; }

  void cut(std::vector<tick>& ticks) const {
    if (!is_everything()) std::erase_if(ticks, [this](const tick& each) { return !holds(each.time); });
  }
};

}  // namespace tickfit
