#include "diffusion/hellinger_rows.hpp"

#include "density/smoother.hpp"

#include <numbers>

namespace tickfit {

hellinger_rows::hellinger_rows(const lag_table& table) noexcept {
  constexpr std::size_t rows = lag_table::rows;
  constexpr std::size_t margin = 2;
  Eigen::Array<float, rows, lag_table::columns + 2 * margin> padded;
  padded.leftCols<margin>().setZero();
  padded.rightCols<margin>().setZero();
  std::array<std::int32_t, rows> weights{};
  float* const counts = padded.col(margin).data();
  for (std::size_t column = 0; column < lag_table::columns; ++column) {
    for (std::size_t row = 0; row < rows; ++row) {
      const std::int32_t cell = table.cells()[column * rows + row];
      weights[row] += cell;
      counts[column * rows + row] = static_cast<float>(cell) / lag_table::pair_weight;
    }
  }
  smoother::binomial().apply(counts, rows, table.cells().size(), roots_.data());
  for (float& root : std::span{roots_.data(), table.cells().size()}) root = std::sqrt(root);

  for (std::size_t row = 0; row < rows; ++row) {
    const double pairs = static_cast<double>(weights[row]) / lag_table::pair_weight;
    pairs_[static_cast<Eigen::Index>(row)] = pairs;
    levels_[static_cast<Eigen::Index>(row)] = pairs > 0 ? table.row_mean(row, pairs) : 0;
  }
  mean_level_ = (pairs_ * levels_).sum() / std::max(1.0, pairs_.sum());
  levels_ = (pairs_ > 0).select(levels_ - mean_level_, 0);
}

[[gnu::flatten]] std::array<hellinger_rows::row_array, 5>
hellinger_rows::affinity_moments(const row_array& mean, const row_array& variance) const noexcept {
  // Past this a column adds nothing, and its powers of z could overflow or go denormal.
  constexpr float max_z = 12;
  const row_array deviation = variance.sqrt();
  const packet z_step = deviation.inverse().cast<float>();
  const packet first_z = ((-lag_table::middle_column - mean) / deviation).cast<float>();

  // The exponentials come first, in a loop of their own, so that many are in flight at once.
  Eigen::Array<float, lag_table::rows, lag_table::columns> zs;
  for (Eigen::Index column = 0; column < zs.cols(); ++column) {
    zs.col(column) = (first_z + static_cast<float>(column) * z_step).max(-max_z).min(max_z);
  }
  const decltype(zs) terms = roots_ * (-0.25F * zs.square()).exp();

  std::array<packet, 5> sums;
  sums.fill(packet::Zero());
  for (Eigen::Index column = 0; column < zs.cols(); ++column) {
    packet term = terms.col(column);
    for (packet& sum : sums) {
      sum += term;
      term *= zs.col(column);
    }
  }
  const row_array norm = (pairs_ / deviation * (std::numbers::inv_sqrtpi / std::numbers::sqrt2)).sqrt();
  std::array<row_array, 5> moments;
  for (std::size_t k = 0; k < moments.size(); ++k) moments[k] = norm * sums[k].cast<double>();
  return moments;
}

}  // namespace tickfit
