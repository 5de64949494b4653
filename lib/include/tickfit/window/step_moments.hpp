#pragma once
#include "tickfit/window/sample_ring.hpp"

namespace tickfit {

/// What least squares of steps on the levels before them needs, as a term of a `sliding_sum`.
/// Centred, so that a high price level costs no precision.
struct step_moments {
  using block = std::span<const double, block_size>;

  double count = 0;
  double mean_level = 0;
  double mean_step = 0;
  double level_level = 0;
  double level_step = 0;
  double step_step = 0;

  /// Of the steps from `before` to `after` at which `counted` is 1; it is 0 at the others.
  [[nodiscard]] static step_moments of(block before, block after, block counted) noexcept;
  step_moments operator+(const step_moments& other) const noexcept;

  [[nodiscard]] double slope() const noexcept { return level_step / level_level; }
  [[nodiscard]] double residual_variance() const noexcept;
};

[[nodiscard]] inline step_moments::block block_at(const double* first) noexcept {
  return step_moments::block{first, block_size};
}

}  // namespace tickfit
