#include "engine/sample_transform.hpp"

#include "tickfit/core/state_archive.hpp"

#include <cmath>
#include <random>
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
  return takes_differences(kind_) ? differences(levels, marks) : levels;
}

std::span<const double> sample_transform::differences(std::span<const double> levels, sample_marks& marks) noexcept {
  for (std::size_t i = 0; i < levels.size(); ++i) {
    changes_[i] = difference(levels[i], previous_[i]);
    previous_[i] = levels[i];
  }
  if (marks.after_break || !started_) {
    break_pending_ = started_;
    started_ = true;
    return {};
  }
  marks.after_break = break_pending_;
  break_pending_ = false;
  return changes_;
}

double sample_transform::difference(double level, double previous) const noexcept {
  const double change = (level - previous) / (kind_ == transform::velocity ? dt_ : 1);
  return std::clamp(kind_ == transform::absolute_return ? std::abs(change) : change, -max_magnitude, max_magnitude);
}

std::vector<double> sample_transform::levels_behind(std::span<const double> samples, double last_level) const {
  const bool is_logarithm = takes_logarithm(kind_) && !spread_;
  std::vector<double> levels(samples.begin(), samples.end());
  if (takes_differences(kind_)) {
    std::mt19937 signs;
    double level = is_logarithm ? std::log(last_level) : last_level;
    for (std::size_t place = samples.size(); place-- > 0;) {
      levels[place] = level;
      const double sign = kind_ == transform::absolute_return && signs() % 2 == 0 ? -1 : 1;
      level -= sign * samples[place] * (kind_ == transform::velocity ? dt_ : 1);
    }
  }
  for (double& level : levels)
    level = std::clamp(is_logarithm ? std::exp(level) : level, -max_magnitude, max_magnitude);
  return levels;
}

void sample_transform::exchange_state(state_archive& archive) {
  archive(spread_, prices_, spread_level_, previous_, started_, break_pending_);
}

std::span<const double> sample_transform::preview_legs(std::span<const double> prices) noexcept {
  if (!takes_logarithm(kind_)) return prices;
  std::ranges::transform(prices, logarithms_.begin(), [](double price) { return std::log(price); });
  return logarithms_;
}

std::optional<double> sample_transform::preview(std::span<const double> prices) noexcept {
  if (awaits_ratios() || (takes_differences(kind_) && !started_)) return std::nullopt;
  prices = preview_legs(prices);
  const double level = spread_ ? spread_->value_of(prices) : prices.front();
  return takes_differences(kind_) ? difference(level, previous_.front()) : level;
}

linear_map sample_transform::level_change(const linear_map& of_price) const noexcept {
  return takes_logarithm(kind_) ? linear_map{1, std::log(of_price.scale)} : of_price;
}

sample_transform::restatement sample_transform::adjust(std::size_t leg, const linear_map& of_price) noexcept {
  prices_[leg] = of_price(prices_[leg]);
  const linear_map of_level = spread_ ? spread_->adjust(leg, level_change(of_price)) : level_change(of_price);
  double& previous = previous_[spread_ ? 0 : leg];
  previous = of_level(previous);
  return {spread_ ? of_level : of_price, takes_differences(kind_) ? linear_map{of_level.scale, 0} : of_level};
}

linear_map sample_transform::sample_change(const linear_map& of_price) const noexcept {
  return takes_differences(kind_) ? linear_map{level_change(of_price).scale, 0} : level_change(of_price);
}

std::optional<linear_map> sample_transform::step_correction(const linear_map& of_price) const noexcept {
  if (spread_ || kind_ == transform::absolute_return || kind_ == transform::velocity) return std::nullopt;
  return kind_ == transform::log_return ? linear_map{1, -std::log(of_price.scale)} : linear_map{};
}

}  // namespace tickfit
