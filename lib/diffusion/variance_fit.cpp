#include "diffusion/variance_fit.hpp"

#include <Eigen/LU>

namespace tickfit {
namespace {

using row_array = hellinger_rows::row_array;

/// Σ weight f fᵀ over the rows, with ones on the diagonal of unused functions so that it can be inverted.
template <int Size>
Eigen::Matrix<double, Size, Size> gram(const Eigen::Matrix<double, lag_table::rows, Size>& functions,
                                       const row_array& weights) noexcept {
  Eigen::Matrix<double, Size, Size> sum =
      functions.transpose().lazyProduct((functions.array().colwise() * weights).matrix());
  sum.diagonal() = (sum.diagonal().array() == 0).select(1, sum.diagonal());
  return sum;
}

/// The covariance of weighted least squares when each row's observations have the variance `noise`.
template <int Size>
Eigen::Matrix<double, Size, Size> sandwich(const Eigen::Matrix<double, lag_table::rows, Size>& functions,
                                           const row_array& weights, const row_array& noise) noexcept {
  const Eigen::Matrix<double, Size, Size> bread = gram(functions, weights).inverse();
  return bread * functions.transpose().lazyProduct((functions.array().colwise() * (weights * noise)).matrix()) * bread;
}

}  // namespace

row_array row_levels(const lag_table& table, const hellinger_rows& rows) noexcept {
  return table.levels().centre + table.column_width() * (rows.mean_level() + rows.levels());
}

std::optional<variance_fit> fit_variance(const lag_table& table, const hellinger_rows& rows, const lag_fit& plain,
                                         const variance_fit::basis& wanted) noexcept {
  constexpr int max_steps = 40;
  constexpr double tolerance_in_errors = 0.15;
  constexpr double least_variance = 0.02;  // in columns: a row that asks for less holds still
  const double width = table.column_width();
  const row_array& pairs = rows.pairs();
  // The plain fit undoes the shrinkage of sparse rows on average. Here the sparse outer rows set the slope
  // of the variance, so each row's own is modelled.
  const double mean_shrinkage = 1 + plain.sparse_row_pairs() * static_cast<double>((pairs > 0).count()) / plain.pairs;
  const variance_fit::basis functions =
      wanted.array().colwise() * (mean_shrinkage / (1 + plain.sparse_row_pairs() / pairs.max(1)));
  Eigen::Matrix<double, lag_table::rows, 2> line;
  line << row_array::Ones(), rows.levels();

  Eigen::Vector2d drift{(plain.drift - table.increments().centre) / width, plain.slope};
  Eigen::Vector3d terms{
      plain.noise_variance / plain.variance_per_column * plain.pairs / (pairs * functions.col(0).array()).sum(), 0, 0};
  for (int step = 0; step < max_steps; ++step) {
    const row_array modelled = functions * terms;
    const row_array noise = modelled.max(least_variance);
    const row_array variance = hellinger_rows::kernel_variance + noise;
    const auto [m0, m1, m2, m3, m4] = rows.affinity_moments(line * drift, variance);
    // Fisher scoring; the drift and the variance are orthogonal.
    const row_array free = (modelled > least_variance).cast<double>();
    const Eigen::Vector2d drift_gradient = line.transpose() * (m1 / (2 * variance.sqrt())).matrix();
    const Eigen::Vector3d term_gradient = functions.transpose() * (free * (m2 - m0) / (4 * variance)).matrix();
    const Eigen::Vector2d drift_move = gram(line, m0 / (4 * variance)).inverse() * drift_gradient;
    const Eigen::Vector3d term_move = gram(functions, m0 / (8 * variance.square())).inverse() * term_gradient;
    const double length_in_errors = std::sqrt(4 * (drift_move.dot(drift_gradient) + term_move.dot(term_gradient)));
    if (!std::isfinite(length_in_errors)) return std::nullopt;
    // No step may take away more than half of a row's variance.
    const double shrinkage = (-(functions * term_move).array() / variance * (pairs > 0).cast<double>()).maxCoeff();
    drift += drift_move;
    terms += term_move / std::max(1.0, 2 * shrinkage);
    if (length_in_errors >= tolerance_in_errors) continue;

    variance_fit fit{plain, terms * plain.variance_per_column, {}};
    // Each row's own spread counts where it exceeds the model's, as in the plain fit.
    const row_array seen = hellinger_rows::residual_variance((m0 > 0).select(m2 / m0, 1), variance);
    const row_array weights = pairs / variance;
    const double scale = plain.variance_per_column / (width * width) * plain.lag;
    const Eigen::Vector2d mean_errors = sandwich(line, weights, noise / variance)
                                            .diagonal()
                                            .cwiseMax(sandwich(line, weights, seen / variance).diagonal());
    // About the weighted mean level, the intercept's error is independent of the slope's.
    const double centre = (weights * rows.levels()).sum() / weights.sum();
    fit.drift.slope = drift[1];
    fit.drift.slope_se = std::sqrt(scale * mean_errors[1]);
    fit.drift.mean_level = plain.mean_level + width * centre;
    fit.drift.drift = table.increments().centre + width * (drift[0] + drift[1] * centre);
    fit.drift.drift_se = width * std::sqrt(scale * (weights * noise / variance).sum()) / weights.sum();
    fit.drift.misfit = std::max(0.0, 1 - m0.sum() / plain.pairs);
    constexpr double efficiency = 0.85;  // of a Hellinger fit of a variance, by simulation
    fit.covariance = sandwich(functions, weights / variance, 2 * (noise / variance).square()) *
                     (overlap_at(plain.lag) / efficiency * std::pow(plain.variance_per_column, 2));
    return fit;
  }
  return std::nullopt;
}

skew_bias skew_bias::of(const hellinger_rows& rows, const row_array& variances, const row_array& growth,
                        double column_width) noexcept {
  // The leading terms are skew² / 4 and a multiple of skew³; these two constants were set by simulation.
  constexpr double saturation = 2.5;
  constexpr double drift_per_cubed_skew = 0.15;
  const row_array noise = variances.max(0);
  const row_array smoothed = noise + hellinger_rows::kernel_variance * column_width * column_width;
  const row_array plain_skew = 1.5 * growth * noise / (smoothed * smoothed.sqrt());
  const row_array skew = plain_skew / (1 + saturation * plain_skew.square()).sqrt();
  const row_array weights = rows.pairs() / smoothed;
  return {(weights * noise * skew.square() / 4).sum() / (weights * noise.square() / smoothed).sum(),
          drift_per_cubed_skew * (weights * skew.cube() * smoothed.sqrt()).sum() / weights.sum()};
}

}  // namespace tickfit
