#include "engine/spread_combiner.hpp"

#include "tickfit/core/state_archive.hpp"

#include <numeric>
#include <utility>

namespace tickfit {

double gross_value_of(std::span<const double> weights, std::span<const double> levels, bool logarithms) noexcept {
  const auto size = [logarithms](double weight, double level) {
    return std::abs(logarithms ? weight : weight * level);
  };
  return std::inner_product(weights.begin(), weights.end(), levels.begin(), 0.0, std::plus{}, size);
}

spread_combiner::spread_combiner(const composite_settings& spread)
    : spread_(&spread), weights_(spread.weights), ratios_(spread.legs.size() - 1),
      weighted_(spread.kind == composite::spread) {
  if (weighted_) return;
  weights_.assign(spread.legs.size(), 1);
  estimator_.emplace(spread.legs.size(), spread.hedge_window);
}

std::optional<double> spread_combiner::combine(std::span<const double> levels) noexcept {
  std::optional<double> value;
  if (weighted_) {
    const bool logarithms = takes_logarithm(spread_->settings.transform);
    const double sizes = gross_value_of(weights_, levels, false);
    gross_value_ = logarithms ? gross_value_of(weights_, levels, true) : sizes;
    // A logarithm near 0 still carries the rounding error of a price near 1.
    const double magnitude = sizes + std::abs(offset_) + (logarithms ? 1 : 0);
    previous_ = snap_equal(value_of(levels), previous_, magnitude);
    value = previous_;
  }
  if (!estimator_ || !estimator_->push(levels)) return value;
  const double before = weighted_sum(levels);
  std::ranges::transform(estimator_->ratios(), weights_.begin() + 1, std::negate{});
  if (weighted_) offset_ += weighted_sum(levels) - before;
  weighted_ = true;
  update_ratios();
  return value;
}

double spread_combiner::value_of(std::span<const double> levels) const noexcept {
  return std::clamp(weighted_sum(levels) - offset_, -max_magnitude, max_magnitude);
}

void spread_combiner::set_given_weights(std::span<const double> weights) noexcept {
  if (estimator_ || weights.size() != weights_.size() || std::ranges::equal(weights, weights_)) return;
  std::ranges::copy(weights, weights_.begin());
  update_ratios();
}

void spread_combiner::update_ratios() noexcept {
  reweighted_ = weighted_ && weights_.front() != 0;
  for (std::size_t i = 0; i < ratios_.size() && reweighted_; ++i) ratios_[i] = -weights_[i + 1] / weights_.front();
}

linear_map spread_combiner::adjust(std::size_t leg, const linear_map& change) noexcept {
  if (estimator_) estimator_->adjust(leg, change);
  const linear_map of_spread{leg == 0 ? change.scale : 1, weights_[leg] * change.shift};
  previous_ = of_spread(previous_);
  if (change.scale == 1) return of_spread;
  offset_ *= of_spread.scale;
  for (double& weight : std::span{weights_}.subspan(1)) weight *= of_spread.scale;
  if (leg > 0) weights_[leg] /= change.scale;
  update_ratios();
  return of_spread;
}

double spread_combiner::weighted_sum(std::span<const double> levels) const noexcept {
  return std::inner_product(weights_.begin(), weights_.end(), levels.begin(), 0.0);
}

hedge_ratios spread_combiner::hedge() const noexcept {
  if (!reweighted_) return {};
  return {std::span{spread_->legs}.subspan(1), ratios_};
}

void spread_combiner::exchange_state(state_archive& archive) {
  archive.fixed(std::span{weights_});
  archive.fixed(std::span{ratios_});
  archive(estimator_, weighted_, reweighted_, offset_, previous_, gross_value_);
}

}  // namespace tickfit
