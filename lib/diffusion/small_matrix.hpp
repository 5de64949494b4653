#pragma once
#include "tickfit/diffusion/gated_moments.hpp"

#include <Eigen/Core>

namespace tickfit {

// Sized at run time, but never on the heap.
template <class Scalar>
using small_matrix_of =
    Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, 0, max_group_dimension, max_group_dimension>;
using small_matrix = small_matrix_of<double>;
using small_vector = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, max_group_dimension, 1>;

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
