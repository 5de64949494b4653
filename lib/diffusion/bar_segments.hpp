#pragma once
#include "tickfit/pairs/dickey_fuller.hpp"
#include "tickfit/window/step_moments.hpp"

namespace tickfit {

class state_archive;

/// A first-order autoregression in which each segment of the window has a level of its own.
struct segmented_reversion {
  quantity rate;  ///< per step
  double score = 0;
  double p_value = 1;
  bool has_gap = false;  ///< some segment starts further from the last than a step would take it
  bool noisy = false;    ///< the steps undo each other more than the rate explains, so it is too high
  parameter mean;        ///< the newest segment's level, if the rate is positive
};

/// Cuts the cleaned window of a `two_way_test` at each night and leap. O(1) a sample; allocates only on construction.
class bar_segments {
public:
  explicit bar_segments(const sample_ring& cleaned) : sum_(cleaned.window(), 2) {}

  void advance(const sample_ring& cleaned) noexcept;
  void clear() noexcept;
  /// Empty unless the window has a night, or a leap that is large beside all its other steps.
  [[nodiscard]] std::optional<segmented_reversion> solve(const sample_ring& cleaned) const noexcept;

  void exchange_state(state_archive& archive);

private:
  /// Sums about each segment's own means.
  struct within {
    double segments = 0;
    double count = 0;
    double count_count = 0;
    double level_level = 0;
    double level_step = 0;
    double step_step = 0;

    [[nodiscard]] static within of(const step_moments& segment) noexcept;
    within operator+(const within& other) const noexcept;
  };

  /// A stretch of the window. The segments at its ends may go on beyond it.
  struct stretch {
    bool is_cut = false;
    bool has_night = false;
    double largest_leap = 0;
    double step_previous = 0;  // Σ d[t] d[t - 1]
    step_moments oldest;       // only if it is cut
    within whole;
    step_moments newest;

    stretch operator+(const stretch& other) const noexcept;
  };

  [[nodiscard]] stretch terms(const sample_ring& cleaned, std::uint64_t first, std::size_t count) const noexcept;

  sliding_sum<stretch> sum_;
  std::uint64_t seen_ = 0;
  std::uint64_t last_cut_ = 0;
};

}  // namespace tickfit
