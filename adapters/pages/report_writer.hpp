#pragma once

#include "adapters/backtest/backtest.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/pages/series_archive.hpp"

namespace tickfit {

/// Writes a backtest as one page that needs no other file. Its memory does not grow with the input's length, and the
/// page's size is bounded; the page says what it leaves out. Of a sweep it shows the best variant. Which one that is
/// comes out only at the end, so it follows them all.
class report_writer {
public:
  /// The variants must outlive it.
  report_writer(const std::string& path, std::span<const variant> variants)
      : out_(path), variants_(variants), archives_(variants.size(), series_archive(variants.size())) {}

  // These two are those of a `result_consumer`.
  static void prepare(const solve_result& solve, result& made);
  void take(const result& made) { archives_[made.variant].take(made); }
  /// Call it once, after a run that was scored and gave its extent.
  void commit(const backtest_input& input, const backtest_summary& summary);

private:
  output_file out_;
  std::span<const variant> variants_;
  std::vector<series_archive> archives_;  // by variant
};

}  // namespace tickfit
