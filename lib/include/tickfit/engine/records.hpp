#pragma once

#include "tickfit/engine/estimate.hpp"

#include <memory>
#include <vector>

/// Copies of what a sink is shown, which own their data. They never change, so any thread may keep and read them.
namespace tickfit {

/// A solve that outlives its call. It has no `times`, and its estimates have no `ring` or `solver`.
class solve_record : public solve_result {
public:
  /// `with_curves` fills the estimates' `curves`, and needs a solve that is no record itself.
  solve_record(const solve_result& solve, bool with_curves);
  solve_record(const solve_record&) = delete;
  solve_record& operator=(const solve_record&) = delete;

  [[nodiscard]] bool has_curves() const noexcept { return !curves_.empty(); }

private:
  std::shared_ptr<const series_info> info_;
  std::vector<estimate> estimates_;
  std::vector<parameter> parameters_;
  std::vector<double> numbers_;             // the hedge ratios, their margins, then `last_of_legs`
  std::vector<std::vector<curve>> curves_;  // by fit
};

/// An alert that outlives its call.
class alert_record : public alert {
public:
  explicit alert_record(const alert& change);
  alert_record(const alert_record&) = delete;
  alert_record& operator=(const alert_record&) = delete;

private:
  std::string series_;
  std::string symbol_;
  alert_rule rule_;
};

/// Some of a window's samples, oldest first.
struct sample_list {
  std::vector<timestamp> times;
  std::vector<std::vector<double>> samples;  ///< by coordinate
  std::vector<std::size_t> after_breaks;     ///< places in `times`
};

/// A series' samples, curves and grids at one moment, for drawing. Its own list is evenly spaced. O(window).
struct series_view : sample_list {
  /// A move from one sample to the next that is far larger than the median of those that are not zero.
  struct jump {
    timestamp time;
    std::size_t coordinate = 0;
    double size = 0;
    double times_usual = 0;
    bool undone = false;  ///< by the next move, which makes it a spike
  };
  static constexpr std::size_t most_jumps = 20;

  /// The solve must be no record.
  explicit series_view(const solve_result& solve);

  std::size_t window_size = 0;
  std::size_t stride = 1;                  ///< steps from one listed sample to the next, but for the newest
  std::vector<std::vector<curve>> curves;  ///< by fit
  sample_list outline;                     ///< if that list is thinned: the lowest and highest of each stretch
  std::size_t covered = 0;                 ///< how many of the newest samples `times` and `jumps` stand for
  bool times_are_exact = true;             ///< else those of `outline` and `jumps` may be a little early
  std::vector<jump> jumps;                 ///< the largest, largest first
  std::size_t jumps_found = 0;
};

}  // namespace tickfit
