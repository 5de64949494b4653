#pragma once
#include "diffusion/small_matrix.hpp"

#include <complex>
#include <optional>

namespace tickfit {

// Eigen's decompositions take long to compile, so each is used from one file.

/// Empty if the matrix is singular to working precision.
[[nodiscard]] std::optional<small_matrix> inverse_of(const small_matrix& matrix) noexcept;

/// matrix = right * diag(values) * left.
struct eigensystem {
  using complex = std::complex<double>;

  small_matrix_of<complex> right;
  Eigen::Matrix<complex, Eigen::Dynamic, 1, 0, max_group_dimension, 1> values;
  small_matrix_of<complex> left;

  /// Empty if the matrix has no full set of eigenvectors.
  [[nodiscard]] static std::optional<eigensystem> of(const small_matrix& matrix) noexcept;

  /// The matrix with `function` applied to its eigenvalues.
  template <class Function> [[nodiscard]] small_matrix mapped(Function function) const noexcept {
    const small_matrix_of<complex> scaled = right * values.unaryExpr(function).asDiagonal();
    return scaled.lazyProduct(left).real();
  }
};

}  // namespace tickfit
