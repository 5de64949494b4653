#include "diffusion/uneven_volatility.hpp"

#include <Eigen/Core>
#include <cmath>

namespace tickfit {

bool uneven_volatility_explains(const lag_table& table, double least_score) noexcept {
  using row_array = Eigen::Array<double, lag_table::rows, 1>;
  constexpr double pooled_pairs = 4;  // steadies the variance of a sparse row
  constexpr double min_unevenness = 1.15;
  const auto lag = static_cast<double>(table.lag());

  row_array pairs = row_array::Zero();
  row_array sums = row_array::Zero();
  row_array squares = row_array::Zero();
  for (std::size_t column = 0; column < lag_table::columns; ++column) {
    const double offset = static_cast<double>(column) - lag_table::middle_column;
    const row_array cells =
        Eigen::Array<std::int32_t, lag_table::rows, 1>::Map(&table.cells()[column * lag_table::rows]).cast<double>() /
        lag_table::pair_weight;
    pairs += cells;
    sums += cells * offset;
    squares += cells * (offset * offset);
  }
  const row_array means = sums / pairs.max(1);
  const row_array scatter = squares - means * sums;
  const double pooled_variance = scatter.sum() / pairs.sum();
  const row_array variances = (scatter + pooled_pairs * lag * pooled_variance) / (pairs + pooled_pairs * lag);
  const row_array weights = pairs / variances;
  // The ratio of the variances' arithmetic to their harmonic mean, which is 1 if all are alike.
  if (weights.sum() * (pairs * variances).sum() < min_unevenness * pairs.sum() * pairs.sum()) return false;

  row_array levels;
  for (Eigen::Index row = 0; row < levels.size(); ++row)
    levels[row] = table.row_mean(static_cast<std::size_t>(row), std::max(pairs[row], 1.0));
  levels -= (weights * levels).sum() / weights.sum();
  return (weights * levels * means).sum() / std::sqrt(lag * (weights * levels.square()).sum()) >= least_score;
}

}  // namespace tickfit
