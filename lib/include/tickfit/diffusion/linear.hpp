#pragma once
#include "tickfit/core/outcome.hpp"
#include "tickfit/diffusion/gated_moments.hpp"

namespace tickfit {

class state_archive;

/// Arrays are indexed by coordinate, and are empty past the dimension.
struct linear_estimate : outcome {
  using vector = std::array<parameter, max_group_dimension>;
  using matrix = std::array<vector, max_group_dimension>;

  matrix drift;  ///< B, by row and column
  matrix noise;  ///< the covariance of the noise, per unit of time
  vector mean;   ///< only if every combination reverts
  // Of the fastest-reverting combination. Its half-life and weights come only with `reverting`.
  parameter kappa;
  parameter half_life;
  vector weights;  ///< the largest is 1
  parameter score;
  parameter lag;
};

/// Fits dX = B (X - mean) dt + noise to 2 to 8 coordinates, by instrumental regression on `gated_moments`.
/// That is robust to bad prints, but is no Hellinger fit: a transition grid would need 2d axes.
class linear_estimator {
public:
  /// Throws std::invalid_argument if the dimension or dt is out of range.
  explicit linear_estimator(const window_options& options);

  void advance(const sample_ring& ring) noexcept { moments_.advance(ring); }
  void rebuild(const sample_ring& ring) noexcept { moments_.rebuild(ring); }
  [[nodiscard]] linear_estimate solve(const sample_ring& ring) const noexcept;

  void exchange_state(state_archive& archive);

private:
  window_options options_;
  gated_moments<max_group_dimension> moments_;
};

}  // namespace tickfit
