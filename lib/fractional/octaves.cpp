#include "fractional/octaves.hpp"

namespace tickfit {
namespace {

constexpr int least_octaves = 4;
constexpr double least_moved_share = 0.5;

using lag_columns = Eigen::Matrix<double, covariance_lags, max_octaves>;

/// Each column is the autocovariance of one octave's second differences.
lag_columns bend_covariances(const autocovariance& samples) noexcept {
  const two_sided_autocovariance around(samples);
  lag_columns columns;
  for (int octave = 0; octave < max_octaves; ++octave) {
    const int lag = 1 << octave;
    columns.col(octave) =
        6 * around.from(0) - 4 * (around.from(lag) + around.from(-lag)) + around.from(2 * lag) + around.from(-2 * lag);
  }
  return columns;
}

/// Of two octaves' columns, over positive and negative lags.
double two_sided_product(const lag_columns& left, int i, const lag_columns& right, int j) noexcept {
  return 2 * left.col(i).dot(right.col(j)) - left(0, i) * right(0, j);
}

}  // namespace

octave_matrix octave_covariance(const autocovariance& samples) noexcept {
  const lag_columns bends = bend_covariances(samples);
  octave_matrix sums;
  for (int i = 0; i < max_octaves; ++i) {
    for (int j = 0; j <= i; ++j) sums(i, j) = sums(j, i) = 2 * two_sided_product(bends, i, bends, j);
  }
  return sums;
}

octave_matrix octave_covariance(const autocovariance& first, const autocovariance& second) noexcept {
  const lag_columns left = bend_covariances(first);
  const lag_columns right = bend_covariances(second);
  octave_matrix sums;
  for (int i = 0; i < max_octaves; ++i) {
    for (int j = 0; j < max_octaves; ++j) sums(i, j) = two_sided_product(left, i, right, j);
  }
  return sums + sums.transpose();
}

bool octaves::on_coarse_step() const noexcept {
  constexpr double lattice_kurtosis = 2.2;  // rounding gives 1.6, and stale prices over 3
  return moved_share < least_moved_share && move_kurtosis < lattice_kurtosis;
}

octaves octaves::longest() const noexcept {
  const int dropped = size - least_octaves;
  octaves made{.size = least_octaves,
               .unit = unit * mean_squares[dropped],
               .effective_count = std::ldexp(effective_count, -dropped)};
  made.mean_squares.head<least_octaves>() = mean_squares.segment<least_octaves>(dropped) / mean_squares[dropped];
  return made;
}

octaves octaves::of(const hurst_estimator& sums, const sample_ring& ring, outcome& result) noexcept {
  constexpr double least_moves = 100;
  const auto n = static_cast<double>(ring.size());
  octaves made;
  double count_product = 1;
  double tail_factor = 1;
  for (const variation_sum& sum : sums.sums()) {
    const variation total = sum.total(ring, sums.mask());
    if (total.count < std::max(n / 4, static_cast<double>(terms_per_lag * sum.kind().lag)) || total.moved < least_moves)
      break;
    if (made.size == 0) {
      made.unit = total.mean_square();
      made.masked_share = 1 - total.count / (n - 2);
      made.moved_share = total.moved / total.count;
      made.move_kurtosis = total.fourths / total.squares * total.moved / total.squares;
      tail_factor = total.tail_factor();
    }
    made.mean_squares[made.size++] = total.mean_square() / made.unit;
    count_product *= total.count;
  }
  if (made.size < least_octaves) {
    result.status = status::unresolved;
    return made;
  }
  made.effective_count = std::pow(count_product, 1.0 / made.size) / tail_factor;
  result.flags.set(flag::stale_samples, made.moved_share < least_moved_share);

  // A stationary series with no memory varies as much over one step as over many.
  constexpr double least_exponent = 0.03;
  constexpr double growth_variance = 7.8;  // n times that of the logarithm of the growth, for white noise
  constexpr double significant = 3.5;
  const double log_growth = std::log(made.mean_squares[made.size - 1]);
  if (log_growth < significant * std::sqrt(growth_variance / made.effective_count)) result.status = status::too_fast;
  result.flags.set(flag::looks_like_increments, log_growth < least_exponent * std::log(4) * (made.size - 1));
  return made;
}

}  // namespace tickfit
