#include "numeric/eigensystem.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>

namespace tickfit {

std::optional<small_matrix> inverse_of(const small_matrix& matrix) noexcept {
  const Eigen::FullPivLU<small_matrix> factors(matrix);
  if (!matrix.allFinite() || !factors.isInvertible()) return std::nullopt;
  return small_matrix(factors.inverse());
}

std::optional<eigensystem> eigensystem::of(const small_matrix& matrix) noexcept {
  if (!matrix.allFinite()) return std::nullopt;
  const Eigen::EigenSolver<small_matrix> solver(matrix);
  if (solver.info() != Eigen::Success) return std::nullopt;
  // The real form keeps a complex pair as two columns, its real and its imaginary part.
  const small_matrix& columns = solver.pseudoEigenvectors();
  const std::optional<small_matrix> rows = inverse_of(columns);
  if (!rows) return std::nullopt;
  eigensystem system{columns.cast<complex>(), solver.eigenvalues(), rows->cast<complex>()};
  for (Eigen::Index k = 0; k + 1 < matrix.rows(); ++k) {
    if (system.values[k].imag() == 0) continue;
    system.right.col(k).imag() = columns.col(k + 1);
    system.right.col(k + 1) = system.right.col(k).conjugate();
    system.left.row(k).real() = rows->row(k) / 2;
    system.left.row(k).imag() = -rows->row(k + 1) / 2;
    system.left.row(k + 1) = system.left.row(k).conjugate();
    ++k;
  }
  return system;
}

}  // namespace tickfit
