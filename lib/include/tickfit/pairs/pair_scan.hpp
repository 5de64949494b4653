#pragma once
#include "tickfit/core/outcome.hpp"
#include "tickfit/pairs/engle_granger.hpp"

#include <functional>

namespace tickfit {

/// Calls job(0) to job(count - 1), in any order and on any threads, and returns when all are done.
using job_runner = std::function<void(std::size_t count, const std::function<void(std::size_t)>& job)>;
/// The runner that has no threads.
void run_in_turn(std::size_t count, const std::function<void(std::size_t)>& job);

/// A pair alone is called reverting under this p-value.
inline constexpr double pair_significance = 0.05;

struct scan_options {
  std::size_t lags = 1;  ///< of the first stage
  double fdr = 0.1;      ///< the expected share of false pairs among those that pass
  bool bars = true;      ///< as in `window_options`
};

/// A pair that has been through both stages, on its rows of the window.
struct scanned_pair : engle_granger_pair {
  std::size_t n = 0;
  double p_value = 1;  ///< the larger of the two stages'
  double q_value = 1;  ///< it passes at any false discovery rate from this on; an upper bound if over the scan's
  tickfit::verdict verdict = verdict::no_evidence;  ///< of this pair alone, by both stages
  double hedge = 0;
  double mean = 0;  ///< these three are of the spread
  double deviation = 0;
  double last = 0;
  std::optional<double> half_life;  ///< in rows

  [[nodiscard]] double z() const noexcept { return (last - mean) / deviation; }
};

/// Tests every pair of a universe on one window, in two stages, with the false discovery rate held by the rule of
/// Benjamini and Hochberg (1995). The first stage is `engle_granger_block`, and those that it passes go on to
/// `two_way_test`. A pair's rows start after the last NaN of either leg, and there must be `min_samples` of them.
/// It keeps 24 bytes a pair, and twice that while it is made. No result depends on the runner. Not thread-safe.
class pair_scan {
public:
  /// The universe must outlive it. Throws std::invalid_argument if the lags are out of range.
  pair_scan(const universe& prices, row_range window, const scan_options& options, job_runner run = run_in_turn);

  /// The columns that have too few rows up to the window's end, and those that have enough but start late.
  [[nodiscard]] std::span<const std::uint32_t> left_out() const noexcept { return left_out_; }
  [[nodiscard]] std::size_t late() const noexcept { return late_; }
  [[nodiscard]] std::size_t tested() const noexcept { return pairs_.size(); }
  /// How many have a p-value under `level` in the first stage.
  [[nodiscard]] std::size_t first_stage_under(double level) const noexcept;
  /// How many pass both stages. They are the first that `best` gives.
  [[nodiscard]] std::size_t passed() const noexcept { return passed_; }

  /// The pairs with the least p-values, in order. It runs the second stage on as many more as that takes.
  [[nodiscard]] std::vector<scanned_pair> best(std::size_t count);
  /// Tested pairs drawn at random, with replacement.
  [[nodiscard]] std::vector<scanned_pair> at_random(std::size_t count, std::uint64_t seed) const;

private:
  struct threshold {
    double p_value;
    double q_value;
  };

  void run_first_stage();
  void control_discoveries();
  /// Puts at least the best `count` of the first stage in order, at the front.
  void sort_first(std::size_t count);
  void examine_first(std::size_t count);
  [[nodiscard]] std::vector<scanned_pair> examined(std::span<const engle_granger_pair> pairs) const;
  [[nodiscard]] double q_value(double p_value) const noexcept;

  const universe* prices_;
  row_range window_;
  scan_options options_;
  job_runner run_;
  std::vector<std::size_t> starts_;  // the first row of each column
  std::vector<std::uint32_t> left_out_;
  std::size_t late_ = 0;
  std::vector<engle_granger_pair> pairs_;
  std::size_t sorted_ = 0;
  std::vector<scanned_pair> ranked_;   // the first of `pairs_`, by their p-values over both stages
  std::vector<threshold> thresholds_;  // of those that passed the first stage, ascending
  std::size_t passed_ = 0;
};

}  // namespace tickfit
