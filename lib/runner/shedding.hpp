#pragma once

#include "tickfit/runner/runner.hpp"

#include <deque>
#include <vector>

namespace tickfit {

struct queued_task {
  static constexpr std::uint64_t last_position = UINT64_MAX >> 1U;

  series_task task;
  std::uint64_t position : 63;
  std::uint64_t superseded : 1;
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
