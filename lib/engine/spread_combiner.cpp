#include "engine/spread_combiner.hpp"

#include <numeric>
#include <utility>

namespace tickfit {

spread_combiner::spread_combiner(const composite_settings& spread)
    : spread_(&spread), weights_(spread.weights), weighted_(spread.kind == composite::spread) {
  if (weighted_) return;
  weights_.assign(spread.legs.size(), 1);
  estimator_.emplace(spread.legs.size(), spread.hedge_window);
}

std::optional<double> spread_combiner::combine(std::span<const double> levels) noexcept {
  std::optional<double> value;
  if (weighted_) {
    const auto size = [](double weight, double level) { return std::abs(weight * level); };
    // A logarithm near 0 still carries the rounding error of a price near 1.
    const double log_floor = takes_logarithm(spread_->settings.transform) ? 1 : 0;
    const double magnitude = std::transform_reduce(weights_.begin(), weights_.end(), levels.begin(),
                                                   std::abs(offset_) + log_floor, std::plus{}, size);
    value = previous_ =
        snap_equal(std::clamp(weighted_sum(levels) - offset_, -max_magnitude, max_magnitude), previous_, magnitude);
  }
  if (!estimator_ || !estimator_->push(levels)) return value;
  const double before = weighted_sum(levels);
  std::ranges::transform(estimator_->ratios(), weights_.begin() + 1, std::negate{});
  if (std::exchange(weighted_, true)) offset_ += weighted_sum(levels) - before;
  return value;
}

double spread_combiner::weighted_sum(std::span<const double> levels) const noexcept {
  return std::inner_product(weights_.begin(), weights_.end(), levels.begin(), 0.0);
}

hedge_ratios spread_combiner::hedge() const noexcept {
  if (!estimator_ || !weighted_) return {};
  return {std::span{spread_->legs}.subspan(1), estimator_->ratios(), offset_};
}

}  // namespace tickfit
