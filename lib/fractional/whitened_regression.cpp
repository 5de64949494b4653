#include "tickfit/fractional/whitened_regression.hpp"

#include "tickfit/core/state_archive.hpp"
#include "tickfit/numeric/fractional_noise.hpp"
#include "window/block_array.hpp"

#include <numeric>

namespace tickfit {

whitened_regression::whitened_regression(std::size_t window)
    : taps_(whitening_order + 1), sum_(window, whitening_order + 1) {}

void whitened_regression::restart(double hurst) noexcept {
  hurst_ = hurst;
  std::ranges::copy(whitening_filter(hurst), taps_.begin());
  sum_.clear();
}

// Filtering commutes with differencing, so the filtered steps are the steps of the filtered levels.
step_moments whitened_regression::terms(const sample_ring& ring, std::uint64_t first,
                                        std::size_t count) const noexcept {
  using padded_block = Eigen::Array<double, block_size + 4, 1>;
  padded_block levels = padded_block::Zero();
  for (std::size_t back = 0; back < taps_.size(); ++back)
    levels += taps_[back] * padded_block::Map(ring.values(first - 1 - back));
  return step_moments::of(block_at(levels.data()), block_at(levels.data() + 1),
                          block_at(unbroken(ring, first, count, taps_.size()).data()));
}

void whitened_regression::advance(const sample_ring& ring) noexcept {
  if (ring.window() >= least_window) sum_.advance(ring, [&](auto... range) { return terms(ring, range...); });
}

std::optional<whitened_regression::rate> whitened_regression::solve(const sample_ring& ring,
                                                                    std::optional<double> mean) const noexcept {
  if (ring.size() < least_window) return std::nullopt;
  step_moments total = sum_.total(ring, [&](auto... range) { return terms(ring, range...); });
  if (mean) {
    const double offset = total.mean_level - *mean * std::accumulate(taps_.begin(), taps_.end(), 0.0);
    total.level_level += total.count * offset * offset;
    total.level_step += total.count * offset * total.mean_step;
    total.step_step += total.count * total.mean_step * total.mean_step;
  }
  const double slope = total.slope();
  if (total.count < min_samples || !(slope > -1)) return std::nullopt;
  const double residual_variance = total.residual_variance();
  return rate{-std::log1p(slope), std::sqrt(residual_variance / total.level_level) / (1 + slope),
              std::sqrt(residual_variance / (1 + slope))};
}

void whitened_regression::exchange_state(state_archive& archive) {
  archive(hurst_, taps_, sum_);
}

}  // namespace tickfit
