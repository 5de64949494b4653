#include "diffusion/hellinger_rows.hpp"

#include "density/smoother.hpp"

#include <numbers>

namespace tickfit {
namespace {

using row_floats = Eigen::Array<float, lag_table::rows, 1>;
using table_floats = Eigen::Array<float, lag_table::rows, lag_table::columns>;

/// Past this a column adds nothing, and its powers of z could overflow or go denormal.
constexpr float max_z = 12;

/// Each row's Σ term z^k, for k = 0..4.
struct power_sums {
  void add(row_floats term, const row_floats& z) noexcept {
    for (row_floats& sum : sums) {
      sum += term;
      term *= z;
    }
  }

  std::array<row_floats, 5> sums{row_floats::Zero(), row_floats::Zero(), row_floats::Zero(), row_floats::Zero(),
                                 row_floats::Zero()};
};

/// The terms are roots × exp(-z² / 4), for any z.
power_sums sum_clamped(const table_floats& roots, const row_floats& first_z, const row_floats& z_step) noexcept {
  power_sums total;
  for (Eigen::Index column = 0; column < roots.cols(); ++column) {
    const row_floats z = (first_z + static_cast<float>(column) * z_step).max(-max_z).min(max_z);
    total.add(roots.col(column) * (-0.25F * z.square()).exp(), z);
  }
  return total;
}

/// The same where no z is past `max_z`, with four exponentials in place of one for each column: the ratio of
/// neighbouring weights changes by a constant factor. It works from the middle outwards, so that rounding builds up
/// only where the terms are small.
power_sums sum_by_ratios(const table_floats& roots, const row_floats& first_z, const row_floats& z_step) noexcept {
  constexpr Eigen::Index middle = lag_table::columns / 2;
  const row_floats middle_z = first_z + static_cast<float>(middle) * z_step;
  const row_floats bend = -0.25F * z_step.square();
  const row_floats tilt = -0.5F * middle_z * z_step;
  const row_floats ratio_factor = (2 * bend).exp();
  row_floats up_ratio = (bend + tilt).exp();
  row_floats down_ratio = (bend - tilt).exp();
  row_floats up = (-0.25F * middle_z.square()).exp();
  row_floats down = up;
  power_sums total;
  for (Eigen::Index away = 0; away < middle; ++away) {
    total.add(roots.col(middle + away) * up, middle_z + static_cast<float>(away) * z_step);
    up *= up_ratio;
    up_ratio *= ratio_factor;
    down *= down_ratio;
    down_ratio *= ratio_factor;
    total.add(roots.col(middle - 1 - away) * down, middle_z - static_cast<float>(away + 1) * z_step);
  }
  return total;
}

}  // namespace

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
  const row_array deviation = variance.sqrt();
  const row_floats z_step = deviation.inverse().cast<float>();
  const row_floats first_z = ((-lag_table::middle_column - mean) / deviation).cast<float>();
  const row_floats last_z = first_z + float{lag_table::columns - 1} * z_step;
  const bool is_within =
      (last_z.max(-first_z) - max_z).max(0.0F).sum() == 0;  // A sum is vectorised, and a maximum is not.
  const auto [sums] = is_within ? sum_by_ratios(roots_, first_z, z_step) : sum_clamped(roots_, first_z, z_step);
  const row_array norm = (pairs_ / deviation * (std::numbers::inv_sqrtpi / std::numbers::sqrt2)).sqrt();
  std::array<row_array, 5> moments;
  for (std::size_t k = 0; k < moments.size(); ++k) moments[k] = norm * sums[k].cast<double>();
  return moments;
}

}  // namespace tickfit
