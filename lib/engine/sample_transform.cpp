#include "engine/sample_transform.hpp"

#include <cmath>
#include <utility>

namespace tickfit {

sample_transform::sample_transform(const series_settings& settings, const composite_settings* legs)
    : kind_(settings.transform), dt_(settings.step_length()),
      spread_(legs != nullptr && legs->kind != composite::group ? std::make_unique<spread_combiner>(*legs) : nullptr),
      prices_(legs != nullptr ? legs->legs.size() : 1), logarithms_(prices_.size()),
      previous_(legs != nullptr ? legs->dimension() : 1), changes_(previous_.size()) {}

std::span<const double> sample_transform::transformed(std::span<const double> prices, sample_marks& marks) noexcept {
  for (std::size_t leg = 0; leg < prices.size(); ++leg)
    prices_[leg] = snap_equal(prices[leg], prices_[leg], prices_[leg]);
  std::span<const double> levels = prices_;
  if (takes_logarithm(kind_)) {
    std::ranges::transform(prices_, logarithms_.begin(), [](double price) { return std::log(price); });
    levels = logarithms_;
  }
  if (spread_) {
    const std::optional<double> level = spread_->combine(levels);
    if (!level) return {};
    spread_level_ = *level;
    levels = {&spread_level_, 1};
  }
  return kind_ == transform::level || kind_ == transform::log ? levels : differences(levels, marks);
}

std::span<const double> sample_transform::differences(std::span<const double> levels, sample_marks& marks) noexcept {
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const double change =
        (levels[i] - std::exchange(previous_[i], levels[i])) / (kind_ == transform::velocity ? dt_ : 1);
    changes_[i] =
        std::clamp(kind_ == transform::absolute_return ? std::abs(change) : change, -max_magnitude, max_magnitude);
  }
  if (marks.after_break || !started_) {
    break_pending_ = std::exchange(started_, true);
    return {};
  }
  marks.after_break = std::exchange(break_pending_, false);
  return changes_;
}

}  // namespace tickfit
