#include "tickfit/window/step_moments.hpp"

#include "window/block_array.hpp"

namespace tickfit {

[[gnu::flatten]] step_moments step_moments::of(block before, block after, block counted) noexcept {
  const auto weights = block_array::Map(counted.data());
  const double pairs = weights.sum();
  if (pairs == 0) return {};
  const double origin = before[0];
  block_array levels = (block_array::Map(before.data()) - origin) * weights;
  block_array steps = (block_array::Map(after.data()) - block_array::Map(before.data())) * weights;
  const double mean_level = levels.sum() / pairs;
  const double mean_step = steps.sum() / pairs;
  levels -= mean_level * weights;
  steps -= mean_step * weights;
  return {pairs, origin + mean_level, mean_step, levels.square().sum(), (levels * steps).sum(), steps.square().sum()};
}

double step_moments::residual_variance() const noexcept {
  return std::max(0.0, step_step - slope() * level_step) / (count - 2);
}

// The pairwise update of Chan, Golub and LeVeque.
step_moments step_moments::operator+(const step_moments& other) const noexcept {
  if (count == 0) return other;
  const double other_share = other.count / (count + other.count);
  const double level_gap = other.mean_level - mean_level;
  const double step_gap = other.mean_step - mean_step;
  const double weight = count * other_share;
  return {count + other.count,
          mean_level + level_gap * other_share,
          mean_step + step_gap * other_share,
          level_level + other.level_level + weight * level_gap * level_gap,
          level_step + other.level_step + weight * level_gap * step_gap,
          step_step + other.step_step + weight * step_gap * step_gap};
}

}  // namespace tickfit
