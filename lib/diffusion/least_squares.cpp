#include "tickfit/diffusion/least_squares.hpp"

#include "window/block_array.hpp"

#include <cmath>

namespace tickfit {

// The pairwise update of Chan, Golub and LeVeque.
least_squares_rate::moments least_squares_rate::moments::operator+(const moments& other) const noexcept {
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

least_squares_rate::moments least_squares_rate::terms(const sample_ring& ring, std::uint64_t first,
                                                      std::size_t count) noexcept {
  const block_array counted = unbroken(ring, first, count, 1);
  const double pairs = counted.sum();
  if (pairs == 0) return {};
  const auto before = block_array::Map(ring.values(first - 1));
  const double origin = before[0];
  block_array levels = (before - origin) * counted;
  block_array steps = (block_array::Map(ring.values(first)) - before) * counted;
  const double mean_level = levels.sum() / pairs;
  const double mean_step = steps.sum() / pairs;
  levels -= mean_level * counted;
  steps -= mean_step * counted;
  return {pairs, origin + mean_level, mean_step, levels.square().sum(), (levels * steps).sum(), steps.square().sum()};
}

void least_squares_rate::advance(const sample_ring& ring) noexcept {
  sum_.advance(ring, [&](auto... range) { return terms(ring, range...); });
}

void least_squares_rate::rebuild(const sample_ring& ring) noexcept {
  sum_.clear();
  advance(ring);
}

parameter least_squares_rate::solve(const sample_ring& ring) const noexcept {
  const moments total = sum_.total(ring, [&](auto... range) { return terms(ring, range...); });
  if (total.count <= 2 || total.level_level <= 0) return std::nullopt;
  const double slope = total.level_step / total.level_level;
  if (slope <= -1) return std::nullopt;
  const double residual_variance = std::max(0.0, total.step_step - slope * total.level_step) / (total.count - 2);
  const double slope_se = std::sqrt(residual_variance / total.level_level);
  return quantity::symmetric(-std::log1p(slope) / dt_, slope_se / ((1 + slope) * dt_));
}

}  // namespace tickfit
