#include "tickfit/volatility/day_profile.hpp"

#include "tickfit/core/state_archive.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tickfit {

void day_profile::end_day() noexcept {
  double expected = 0;
  double seen = 0;
  for (const slot_state& each : slots_) {
    expected += double{each.count} * each.shape;
    seen += std::sqrt(double{each.squares} * double{each.count});
  }
  if (slots_.size() > 1 && seen > 0) {
    take_in_day(expected / seen);
    smooth();
    ++days_;
  }
  for (slot_state& each : slots_) each.squares = each.count = 0;
  per_unit_ = 0;
}

void day_profile::take_in_day(double day_scale) noexcept {
  constexpr double kept = 59.0 / 60;
  constexpr double most_of_shape = 4;
  agreement_ *= kept;
  contrast_ *= kept;
  for (slot_state& each : slots_) {
    const double count = each.count;
    const double shape = each.shape;
    const double weight = count / (1 + count / 2);  // steps of one slot share its volatility
    const double size =
        std::min(day_scale * std::sqrt(double{each.squares} / std::max(count, 1.0)), most_of_shape * shape);
    agreement_ += weight * (size - 1) * (shape - 1);
    contrast_ += weight * (shape - 1) * (shape - 1);
    each.sizes = static_cast<float>(kept * each.sizes + weight * size);
    each.weight = static_cast<float>(kept * each.weight + weight);
  }
}

/// Three passes, over an hour, ten minutes and one slot to either side, each of which refines the one before.
void day_profile::smooth() noexcept {
  struct pass {
    std::size_t reach;
    double prior_weight;
  };
  const std::size_t size = slots_.size();
  std::array<double, most_slots> shape;
  std::array<double, most_slots> refined;
  shape.fill(1);
  for (const auto& [reach, prior_weight] : {pass{size / 24, 10}, pass{size / 144, 20}, pass{0, 20}}) {
    for (std::size_t slot = 0; slot < size; ++slot) {
      double seen = prior_weight;
      double expected = prior_weight;
      for (std::size_t offset = 0; offset <= 2 * reach; ++offset) {
        const std::size_t other = (slot + size + offset - reach) % size;
        const double kernel =
            static_cast<double>(std::min(offset, 2 * reach - offset) + 1) / static_cast<double>(reach + 1);
        seen += kernel * slots_[other].sizes;
        expected += kernel * slots_[other].weight * shape[other];
      }
      refined[slot] = shape[slot] * seen / expected;
    }
    std::copy_n(refined.begin(), size, shape.begin());
  }
  double weights = 0;
  double weighted = 0;
  for (std::size_t slot = 0; slot < size; ++slot) {
    weights += slots_[slot].weight;
    weighted += slots_[slot].weight * shape[slot];
  }
  const double trust = std::clamp((agreement_ + 1) / (contrast_ + 2), 0.0, 1.0);
  for (std::size_t slot = 0; slot < size; ++slot) {
    const double relative = shape[slot] * weights / weighted;
    slots_[slot].shape = static_cast<float>(relative);
    slots_[slot].factor = static_cast<float>(std::pow(relative, trust));
  }
}

void day_profile::exchange_state(state_archive& archive) {
  archive.fixed(std::span{slots_});
  archive(per_unit_, agreement_, contrast_, days_);
}

}  // namespace tickfit
