#pragma once
#include "tickfit/pairs/frozen_pair.hpp"

namespace tickfit {

/// A pair that was picked on one window, and what became of it.
struct walked_pair {
  scanned_pair scanned;
  followed_pair followed = {};
  row_range rows = {};  ///< over which it was followed
  bool at_random = false;
};

struct walk_plan {
  std::size_t window = 0;
  std::size_t period = 0;  ///< rows to follow each pick for, and between windows
  std::size_t most_picks = 0;
  scan_options scan;
  trade_terms terms;
};

/// Means over the pairs of every period. Their intervals take the periods, and not the pairs, for independent.
struct walk_means {
  parameter reverted;  ///< absent if a period is too short for the test
  parameter net_return;
};

struct walk_record {
  std::size_t periods = 0;
  std::size_t periods_with_picks = 0;
  std::vector<walked_pair> pairs;  ///< by period: its picks in order, and then the pairs drawn at random
  walk_means picks;
  walk_means random;
  walk_means difference;
};

/// Scans the first window and each that is a whole number of periods later. Over the next period, if the rows hold all
/// of it, it follows the pairs that pass, and for each of them four that are drawn at random.
[[nodiscard]] walk_record walk_forward(const universe& prices, const walk_plan& plan, const job_runner& run);

}  // namespace tickfit
