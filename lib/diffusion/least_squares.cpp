#include "tickfit/diffusion/least_squares.hpp"

#include "window/block_array.hpp"

#include <cmath>

namespace tickfit {

step_moments least_squares_rate::terms(const sample_ring& ring, std::uint64_t first, std::size_t count) noexcept {
  return step_moments::of(block_at(ring.values(first - 1)), block_at(ring.values(first)),
                          block_at(unbroken(ring, first, count, 1).data()));
}

void least_squares_rate::advance(const sample_ring& ring) noexcept {
  sum_.advance(ring, [&](auto... range) { return terms(ring, range...); });
}

void least_squares_rate::rebuild(const sample_ring& ring) noexcept {
  sum_.clear();
  advance(ring);
}

parameter least_squares_rate::solve(const sample_ring& ring) const noexcept {
  const step_moments total = sum_.total(ring, [&](auto... range) { return terms(ring, range...); });
  if (total.count <= 2 || total.level_level <= 0) return std::nullopt;
  const double slope = total.level_step / total.level_level;
  if (slope <= -1) return std::nullopt;
  const double residual_variance = std::max(0.0, total.step_step - slope * total.level_step) / (total.count - 2);
  const double slope_se = std::sqrt(residual_variance / total.level_level);
  return quantity::symmetric(-std::log1p(slope) / dt_, slope_se / ((1 + slope) * dt_));
}

}  // namespace tickfit
