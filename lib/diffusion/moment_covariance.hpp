#pragma once
#include "numeric/eigensystem.hpp"
#include "tickfit/diffusion/gated_moments.hpp"

namespace tickfit {

static_assert(max_group_dimension <= max_small_size);

/// The covariance of one part of gated moments, as rows, with another.
template <class Sums>
[[nodiscard]] small_matrix covariance_of(const Sums& sums, std::size_t dimension, std::size_t rows,
                                         std::size_t columns) noexcept {
  small_matrix block(dimension, dimension);
  for (std::size_t i = 0; i < dimension; ++i) {
    for (std::size_t j = 0; j < dimension; ++j) {
      block(static_cast<Eigen::Index>(i), static_cast<Eigen::Index>(j)) =
          sums.scatter[rows * dimension + i][columns * dimension + j] / sums.count;
    }
  }
  return block;
}

}  // namespace tickfit
