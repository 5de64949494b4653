#pragma once

namespace tickfit {

/// Replaces the first `size` rows and columns of a small symmetric Eigen matrix by their inverse, and the rest by
/// zeros. False if they are not positive definite.
template <class Matrix> bool invert_leading(Matrix& matrix, int size) noexcept {
  using column_type = typename Matrix::ColXpr::PlainObject;
  constexpr int whole = Matrix::RowsAtCompileTime;
  bool is_definite = true;
  // Gauss-Jordan without pivoting is stable on a positive definite matrix, and may stop at any size.
  for (int pivot = 0; pivot < size; ++pivot) {
    is_definite = is_definite && matrix(pivot, pivot) > 0;
    const double inverse = 1 / matrix(pivot, pivot);
    const column_type column = matrix.col(pivot);
    const column_type scaled = column * inverse;
    for (int j = 0; j < whole; ++j) matrix.col(j) -= scaled * column[j];
    matrix.col(pivot) = scaled;
    matrix.row(pivot) = scaled;
    matrix(pivot, pivot) = -inverse;
  }
  matrix.rightCols(whole - size).setZero();
  matrix.bottomRows(whole - size).setZero();
  matrix = -matrix;
  return is_definite;
}

}  // namespace tickfit
