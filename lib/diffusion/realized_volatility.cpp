#include "tickfit/diffusion/realized_volatility.hpp"

#include "tickfit/diffusion/lags.hpp"
#include "window/block_array.hpp"

#include <bit>
#include <cmath>

namespace tickfit {

realized_volatility::realized_volatility(const window_options& options)
    : horizon_(options.bars ? 1 : block_size),
      span_((static_cast<double>(horizon_) - (options.averaged ? 1.0 / 3 : 0)) * options.dt),
      filtered_(options.bars ? 0 : std::bit_ceil(options.window)), sum_(options.window, horizon_) {}

void realized_volatility::advance(const sample_ring& ring) noexcept {
  if (!filtered_.empty()) filter(ring);
  sum_.advance(ring, [&](auto... range) { return terms(ring, range...); });
}

void realized_volatility::rebuild(const sample_ring& ring) noexcept {
  filtered_count_ = ring.first();
  distinct_.fill(*ring.values(ring.first()));
  sum_.clear();
  advance(ring);
}

void realized_volatility::filter(const sample_ring& ring) noexcept {
  auto [newest, middle, oldest] = distinct_;
  for (std::uint64_t index = filtered_count_; index < ring.head(); ++index) {
    const double value = *ring.values(index);
    if (*ring.runs(index) == 0) newest = middle = oldest = value;
    if (value != newest) {
      oldest = middle;
      middle = newest;
      newest = value;
    }
    filtered_[index & (filtered_.size() - 1)] =
        std::max(std::min(newest, middle), std::min(std::max(newest, middle), oldest));
  }
  distinct_ = {newest, middle, oldest};
  filtered_count_ = ring.head();
}

realized_volatility::powers realized_volatility::terms(const sample_ring& ring, std::uint64_t first,
                                                       std::size_t count) const noexcept {
  block_array changes = block_array::Zero();
  if (filtered_.empty()) {
    changes = block_array::Map(ring.values(first)) - block_array::Map(ring.values(first - horizon_));
  } else {  // terms never straddle a block, so neither they nor those a block earlier wrap around
    const double* const ends = &filtered_[first & (filtered_.size() - 1)];
    const double* const starts = &filtered_[(first - horizon_) & (filtered_.size() - 1)];
    std::transform(ends, ends + count, starts, changes.data(), std::minus{});
  }
  const block_array counted = unbroken(ring, first, count, horizon_);
  const block_array squares = (changes * counted).square();
  return {counted.sum(), squares.sum(), squares.square().sum()};
}

parameter realized_volatility::solve(const sample_ring& ring) const noexcept {
  const powers total = sum_.total(ring, [&](auto... range) { return terms(ring, range...); });
  if (total.count == 0) return std::nullopt;
  if (total.second == 0) return quantity::symmetric(0, 0);
  const double mean_square = total.second / total.count;
  constexpr double normal_kurtosis = 3;  // a floor, because a few overlapping changes all look alike
  const double kurtosis = std::max(normal_kurtosis, total.fourth / total.second / mean_square);
  const double independent_changes = std::max(1.0, total.count / overlap_at(static_cast<double>(horizon_)));
  return quantity::positive(std::sqrt(mean_square / span_), std::sqrt((kurtosis - 1) / independent_changes) / 2);
}

}  // namespace tickfit
