#pragma once
#include "engine/price_sampler.hpp"

#include <cmath>
#include <vector>

namespace tickfit {

[[nodiscard]] inline bool takes_logarithm(transform kind) noexcept {
  return kind == transform::log || kind == transform::log_return || kind == transform::absolute_return;
}

/// Turns the prices at each step into a sample.
class sample_transform {
public:
  sample_transform(const series_settings& settings, std::size_t dimension)
      : kind_(settings.transform), dt_(settings.step_length()), prices_(dimension), levels_(dimension),
        sample_(dimension) {}

  /// Empty where a difference would span a break; the break then moves to the next sample's `marks`.
  [[nodiscard]] std::span<const double> apply(std::span<const double> prices, sample_marks& marks) noexcept {
    if (kind_ == transform::level) return prices;
    for (std::size_t i = 0; i < prices.size(); ++i) {
      prices_[i] = settle(prices[i], prices_[i], prices_[i]);
      const double level = takes_logarithm(kind_) ? std::log(prices_[i]) : prices_[i];
      const double change = level - levels_[i];
      levels_[i] = level;
      sample_[i] = kind_ == transform::velocity          ? std::clamp(change / dt_, -max_magnitude, max_magnitude)
                   : kind_ == transform::absolute_return ? std::abs(change)
                                                         : change;
    }
    if (kind_ == transform::log) return levels_;
    if (marks.after_break || !started_) {
      break_pending_ = started_;
      started_ = true;
      return {};
    }
    marks.after_break = break_pending_;
    break_pending_ = false;
    return sample_;
  }

private:
  transform kind_;
  double dt_;
  std::vector<double> prices_;
  std::vector<double> levels_;
  std::vector<double> sample_;
  bool started_ = false;
  bool break_pending_ = false;
};

}  // namespace tickfit
