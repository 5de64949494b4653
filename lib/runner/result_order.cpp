#include "runner/result_order.hpp"

#include <algorithm>
#include <numeric>

namespace tickfit {

void result_order::take(std::deque<result_batch>& finished, std::uint64_t turn) {
  for (result_batch& batch : finished) {
    const std::size_t first = batch.delivered;
    while (batch.delivered < batch.size() && batch.position_of(batch.delivered) < turn) ++batch.delivered;
    if (batch.delivered > first) taken_.push_back({&batch, first, batch.delivered});
  }
}

/// Where most tasks give a result, counting them by position costs a tenth of comparing them.
std::span<const result_order::ready_result> result_order::sorted() {
  constexpr std::uint64_t most_positions_a_result = 16;
  std::uint64_t least = UINT64_MAX;
  std::uint64_t greatest = 0;
  std::size_t count = 0;
  for (const auto& [batch, first, end] : taken_) {
    least = std::min(least, batch->position_of(first));
    greatest = std::max(greatest, batch->position_of(end - 1));
    count += end - first;
  }
  const auto for_each_result = [this](auto visit) {
    for (const auto& [batch, first, end] : taken_) {
      for (std::size_t place = first; place < end; ++place)
        visit(batch->position_of(place), ready_result{batch, place});
    }
  };

  ready_.resize(count);
  if (count > 0 && greatest - least < most_positions_a_result * count) {
    starts_.assign(greatest - least + 2, 0);
    for_each_result([&](std::uint64_t position, ready_result /*each*/) { ++starts_[position - least + 1]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for_each_result([&](std::uint64_t position, ready_result each) { ready_[starts_[position - least]++] = each; });
  } else {
    auto next = ready_.begin();
    for_each_result([&next](std::uint64_t /*position*/, ready_result each) { *next++ = each; });
    std::ranges::stable_sort(ready_, {}, [](const ready_result& each) { return each.batch->position_of(each.place); });
  }
  taken_.clear();
  return ready_;
}

}  // namespace tickfit
