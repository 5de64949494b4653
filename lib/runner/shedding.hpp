#pragma once

#include "tickfit/runner/runner.hpp"

#include <deque>
#include <vector>

namespace tickfit {

struct queued_task {
  static constexpr std::uint64_t superseded_bit = std::uint64_t{1} << 63U;

  [[nodiscard]] std::uint64_t position() const noexcept { return marked_position & ~superseded_bit; }
  [[nodiscard]] bool is_superseded() const noexcept { return (marked_position & superseded_bit) != 0; }

  series_task task;
  std::uint64_t marked_position;
};

struct task_block {
  std::vector<queued_task> tasks;
  steady_time begun;
  std::size_t next = 0;  ///< the first that has not been run
};

/// Marks each waiting tick after which enough others of its series wait for another solve to fall due. A solve at such
/// a tick may be shed, and the series still ends with its newest estimate. None of the series may be running.
void mark_superseded(std::deque<task_block>& blocks);

}  // namespace tickfit
