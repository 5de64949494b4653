#pragma once
#include "tickfit/window/sample_ring.hpp"

#include <Eigen/Core>

namespace tickfit {

/// One value for each term of a block. Its fixed length fixes the order of summation.
using block_array = Eigen::Array<double, block_size, 1>;

/// 1 for each of the `count` terms from `first` on whose `reach` steps span no break; 0 for the rest.
[[nodiscard]] inline block_array unbroken(const sample_ring& ring, std::uint64_t first, std::size_t count,
                                          std::size_t reach) noexcept {
  const std::uint16_t* const runs = ring.runs(first);
  block_array mask;
  for (int i = 0; i < static_cast<int>(block_size); ++i) {
    const int whole = int{runs[i] >= static_cast<int>(reach)} & int{i < static_cast<int>(count)};
    mask[i] = whole;
  }
  return mask;
}

}  // namespace tickfit
