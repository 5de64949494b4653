#pragma once
#include "tickfit/core/outcome.hpp"
#include "tickfit/window/sliding_sum.hpp"
#include "tickfit/window/step_moments.hpp"

namespace tickfit {

/// The textbook rate of reversion, from least squares of each step on the level before it. Bounce and
/// bad prints inflate it many times over; it is published so that users can see by how much.
class least_squares_rate {
public:
  explicit least_squares_rate(const window_options& options) : dt_(options.dt), sum_(options.window, 1) {}

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;

  /// Empty if the level does not vary, or the autocorrelation is not positive.
  [[nodiscard]] parameter solve(const sample_ring& ring) const noexcept;

private:
  [[nodiscard]] static step_moments terms(const sample_ring& ring, std::uint64_t first, std::size_t count) noexcept;

  double dt_;
  sliding_sum<step_moments> sum_;
};

}  // namespace tickfit
