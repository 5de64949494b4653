#pragma once
#include <Eigen/Core>
#include <complex>
#include <optional>

namespace tickfit {

/// Small matrices are sized at run time, up to this many rows and columns, and never use the heap.
inline constexpr int max_small_size = 8;

template <class Scalar>
using small_matrix_of = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, 0, max_small_size, max_small_size>;
using small_matrix = small_matrix_of<double>;
using small_vector = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, max_small_size, 1>;

// Eigen's decompositions take long to compile, so each is used from one file.

/// Empty if the matrix is singular to working precision.
[[nodiscard]] std::optional<small_matrix> inverse_of(const small_matrix& matrix) noexcept;

/// matrix = right * diag(values) * left.
struct eigensystem {
  using complex = std::complex<double>;

  small_matrix_of<complex> right;
  Eigen::Matrix<complex, Eigen::Dynamic, 1, 0, max_small_size, 1> values;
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
