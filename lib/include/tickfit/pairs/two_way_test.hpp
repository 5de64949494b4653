#pragma once
#include "tickfit/pairs/dickey_fuller.hpp"

namespace tickfit {

class state_archive;

/// Its status is `ok`, `warming` under `min_bars` samples, `flat`, or `unresolved` if the regressions are singular.
/// There is a verdict, and with it a p-value, from `min_samples` on.
struct two_way_estimate : outcome {
  double score = 0;
  std::optional<double> p_value;
  double dispersion = 1;       ///< of the steps' variance over the window; 1 if it is steady
  double error_inflation = 1;  ///< what that multiplies standard errors by
  std::size_t block = 1;       ///< the test ran on means of this many samples
  std::size_t lags = 0;
  bool needs_lags = false;  ///< the spread is more than a first-order autoregression

  /// The spread is the sum of the legs times these. The first is 1.
  leg_values weights{};
  /// Half the width of the 95% intervals of the others, with the verdict `reverting`.
  leg_values weight_margins{};

  parameter rate;  ///< of the spread's reversion, per step, with the inverted interval
  parameter mean;  ///< of the spread, with the verdict `reverting`, for which its interval allows
};

/// Tests whether one series, or some weighted sum of up to eight, reverts: a Dickey-Fuller test that must reject both
/// forwards and with time reversed (Leybourne 1995), on despiked samples, coarsened until bounce no longer shows.
/// See `windowed` for the calls, and docs/methods.md for the method. O(legs²) a sample; allocates only on construction.
class two_way_test {
public:
  /// The legs are the options' dimension. Throws std::invalid_argument if that or the window is out of range.
  explicit two_way_test(const window_options& options);

  [[nodiscard]] static std::size_t shortest_window(const window_options& /*options*/) noexcept { return min_bars; }

  void advance(const sample_ring& ring) noexcept;
  /// The same, but it stops, and returns true, once `cleaned` has completed a block. Sums that are advanced at each
  /// stop round alike however often they are read.
  bool advance_block(const sample_ring& ring) noexcept;
  /// Empties it, to start again from the ring's oldest sample.
  void restart(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;
  [[nodiscard]] two_way_estimate solve(const sample_ring& ring) const noexcept;
  /// For one leg: a p-value that `solve` would not go below, at a third of its cost.
  [[nodiscard]] double least_p_value(const sample_ring& ring) const noexcept;

  /// The despiked window, which ends a little before the ring's. In it `carried` marks a sample that replaces a bad
  /// one, and `after_gap` one that was leapt to.
  [[nodiscard]] const sample_ring& cleaned() const noexcept { return rungs_.front().sums.ring(); }
  /// The ring's number for the first sample that `cleaned` ever had.
  [[nodiscard]] std::uint64_t origin() const noexcept { return origin_; }

  void exchange_state(state_archive& archive);

private:
  /// Each holds means of four samples of the one before.
  struct rung {
    lagged_sums sums;
    leg_values pending{};  // the next rung's sample so far
  };

  /// It overwrites the `values`.
  void push(std::span<double> values, sample_marks marks) noexcept;
  /// Returns whether it has completed a block. `values` is room for one sample.
  bool clean_block(const sample_ring& ring, std::span<double> values) noexcept;
  [[nodiscard]] two_way_estimate solve_with(const sample_ring& ring, lagged_sums::totals totals) const noexcept;

  std::size_t legs_;
  bool bars_;
  spike_filter filter_;
  std::uint64_t origin_ = 0;
  std::vector<rung> rungs_;
};

}  // namespace tickfit
