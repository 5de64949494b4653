#pragma once
#include "tickfit/window/sample_ring.hpp"

#include <Eigen/Core>
#include <array>

namespace tickfit {

/// One value for each term of a block. Its fixed length fixes the order of summation.
using block_array = Eigen::Array<double, block_size, 1>;

/// A block of values, of which the first `count` are 1 and the rest 0.
[[nodiscard]] inline const double* leading_ones(std::size_t count) noexcept {
  static constexpr auto ones_then_zeros = [] {
    std::array<double, 2 * block_size> values{};
    std::fill_n(values.begin(), block_size, 1.0);
    return values;
  }();
  return &ones_then_zeros[block_size - std::min(count, block_size)];
}

/// Whether no break lies in the `reach` steps up to any of the `count` samples from `first` on.
[[nodiscard]] inline bool all_unbroken(const sample_ring& ring, std::uint64_t first, std::size_t count,
                                       std::size_t reach) noexcept {
  return reach == 0 || std::size_t{*ring.runs(first + count - 1)} + 1 >= count + reach;
}

/// 1 for each of the `count` terms from `first` on whose `reach` steps span no break; 0 for the rest.
[[nodiscard]] inline block_array unbroken(const sample_ring& ring, std::uint64_t first, std::size_t count,
                                          std::size_t reach) noexcept {
  if (all_unbroken(ring, first, count, reach)) return block_array::Map(leading_ones(count));
  const std::uint16_t* const runs = ring.runs(first);
  block_array mask;
  for (int i = 0; i < static_cast<int>(block_size); ++i) {
    const int whole = int{runs[i] >= static_cast<int>(reach)} & int{i < static_cast<int>(count)};
    mask[i] = whole;
  }
  return mask;
}

}  // namespace tickfit
