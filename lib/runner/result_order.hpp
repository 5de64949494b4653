#pragma once

#include "runner/result_batch.hpp"

#include <deque>
#include <span>

namespace tickfit {

/// Puts the results of several workers in the order that one thread would give.
class result_order {
public:
  struct ready_result {
    result_batch* batch;
    std::size_t place;
  };

  /// Takes those of one worker's results that lie before the position `turn`, and counts them as delivered.
  void take(std::deque<result_batch>& finished, std::uint64_t turn);
  /// All that it has taken since the last call, in order. They stand until the next one.
  [[nodiscard]] std::span<const ready_result> sorted();

private:
  struct stretch {
    result_batch* batch;
    std::size_t first;
    std::size_t end;
  };

  std::vector<stretch> taken_;
  std::vector<std::uint32_t> starts_;
  std::vector<ready_result> ready_;
};

}  // namespace tickfit
