#include "diffusion/hellinger_rows.hpp"

#include "density/smoother.hpp"
#include "numeric/widest_vectors.hpp"

#include <cstring>
#include <numbers>

namespace tickfit {
namespace {

using row_floats = Eigen::Array<float, lag_table::rows, 1>;
using table_floats = Eigen::Array<float, lag_table::rows, lag_table::columns>;

/// Past this a column adds nothing, and its powers of z could overflow or go denormal.
constexpr float max_z = 12;

/// Each row's Σ term z^k, for k = 0..4.
using power_sums = std::array<row_floats, 5>;

template <class Floats> void add_powers(std::array<Floats, 5>& sums, const Floats& term, const Floats& z) noexcept {
  Floats power = term;
  for (Floats& sum : sums) {
    sum += power;
    power *= z;
  }
}

/// The terms are roots × exp(-z² / 4), for any z.
power_sums sum_clamped(const table_floats& roots, const row_floats& first_z, const row_floats& z_step) noexcept {
  power_sums total;
  total.fill(row_floats::Zero());
  for (Eigen::Index column = 0; column < roots.cols(); ++column) {
    const row_floats z = (first_z + static_cast<float>(column) * z_step).max(-max_z).min(max_z);
    add_powers<row_floats>(total, roots.col(column) * (-0.25F * z.square()).exp(), z);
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
  const row_floats first_up_ratio = (bend + tilt).exp();
  const row_floats first_down_ratio = (bend - tilt).exp();
  const row_floats middle_weight = (-0.25F * middle_z.square()).exp();
  power_sums total;
  with_widest_vectors([&]<class Registers>(Registers) {
    using floats = typename Registers::floats;
    for (std::size_t row = 0; row < lag_table::rows; row += sizeof(floats) / sizeof(float)) {
      const auto load = [row](floats& to, const auto& from) { std::memcpy(&to, from.data() + row, sizeof to); };
      floats centre, step, factor, up_ratio, down_ratio, up, root;  // NOLINT(readability-isolate-declaration)
      load(centre, middle_z);
      load(step, z_step);
      load(factor, ratio_factor);
      load(up_ratio, first_up_ratio);
      load(down_ratio, first_down_ratio);
      load(up, middle_weight);
      floats down = up;
      std::array<floats, 5> sums{};
      floats up_z = centre;
      floats down_z = centre;
#pragma GCC unroll 1  // Unrolled, GCC puts off the additions and spills their terms.
      for (Eigen::Index away = 0; away < middle; ++away) {
        load(root, roots.col(middle + away));
        add_powers<floats>(sums, root * up, up_z);
        up_z += step;
        down_z -= step;
        up *= up_ratio;
        up_ratio *= factor;
        down *= down_ratio;
        down_ratio *= factor;
        load(root, roots.col(middle - 1 - away));
        add_powers<floats>(sums, root * down, down_z);
      }
      for (std::size_t k = 0; k < sums.size(); ++k) std::memcpy(total[k].data() + row, &sums[k], sizeof(floats));
    }
  });
  return total;
}

struct row_totals {
  std::array<std::int32_t, lag_table::rows> weights{};
  std::array<float, lag_table::rows> sums{};  // of the increments, and of their squares
  std::array<float, lag_table::rows> squares{};
};

/// Writes the cells as counts of pairs.
row_totals read_cells(const lag_table::cell_array& cells, float* __restrict counts) noexcept {
  row_totals totals;
  for (std::size_t column = 0; column < lag_table::columns; ++column) {
    const auto offset = static_cast<float>(static_cast<double>(column) - lag_table::middle_column);
#pragma GCC unroll 1  // The rows are to make one vector.
    for (std::size_t row = 0; row < lag_table::rows; ++row) {
      const std::int32_t cell = cells[column * lag_table::rows + row];
      const float count = static_cast<float>(cell) / lag_table::pair_weight;
      counts[column * lag_table::rows + row] = count;
      totals.weights[row] += cell;
      totals.sums[row] += count * offset;
      totals.squares[row] += count * (offset * offset);
    }
  }
  return totals;
}

}  // namespace

hellinger_rows::hellinger_rows(const lag_table& table) noexcept {
  constexpr std::size_t rows = lag_table::rows;
  constexpr std::size_t margin = 2;
  Eigen::Array<float, rows, lag_table::columns + 2 * margin> padded;
  padded.leftCols<margin>().setZero();
  padded.rightCols<margin>().setZero();
  float* const counts = padded.col(margin).data();
  row_totals totals;
  with_widest_vectors([&](auto) { totals = read_cells(table.cells(), counts); });
  sums_ = row_floats::Map(totals.sums.data()).cast<double>();
  squares_ = row_floats::Map(totals.squares.data()).cast<double>();
  smoother::binomial().apply(counts, rows, table.cells().size(), roots_.data());
  with_widest_vectors([&](auto) {
    for (float& root : std::span{roots_.data(), table.cells().size()}) root = std::sqrt(root);
  });

  for (std::size_t row = 0; row < rows; ++row) {
    const double pairs = static_cast<double>(totals.weights[row]) / lag_table::pair_weight;
    pairs_[static_cast<Eigen::Index>(row)] = pairs;
    levels_[static_cast<Eigen::Index>(row)] = pairs > 0 ? table.row_mean(row, pairs) : 0;
  }
  mean_level_ = (pairs_ * levels_).sum() / std::max(1.0, pairs_.sum());
  levels_ = (pairs_ > 0).select(levels_ - mean_level_, 0);
}

hellinger_rows::plain_line hellinger_rows::least_squares() const noexcept {
  const double pairs = pairs_.sum();
  const double mean = sums_.sum() / pairs;
  const double products = (sums_ * levels_).sum();
  const double slope = products / (pairs_ * levels_.square()).sum();
  return {mean, slope, (squares_.sum() - slope * products) / pairs - mean * mean};
}

[[gnu::flatten]] std::array<hellinger_rows::row_array, 5>
hellinger_rows::affinity_moments(const row_array& mean, const row_array& variance) const noexcept {
  const row_array per_deviation = variance.sqrt().inverse();
  const row_floats z_step = per_deviation.cast<float>();
  const row_floats first_z = ((-lag_table::middle_column - mean) * per_deviation).cast<float>();
  const row_floats last_z = first_z + float{lag_table::columns - 1} * z_step;
  const bool is_within =
      (last_z.max(-first_z) - max_z).max(0.0F).sum() == 0;  // A sum is vectorised, and a maximum is not.
  const power_sums sums = is_within ? sum_by_ratios(roots_, first_z, z_step) : sum_clamped(roots_, first_z, z_step);
  const row_array norm = (pairs_ * per_deviation * (std::numbers::inv_sqrtpi / std::numbers::sqrt2)).sqrt();
  std::array<row_array, 5> moments;
  for (std::size_t k = 0; k < moments.size(); ++k) moments[k] = norm * sums[k].cast<double>();
  return moments;
}

}  // namespace tickfit
