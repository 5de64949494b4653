#include "diffusion/lag_fit.hpp"

#include "diffusion/hellinger_rows.hpp"

#include <Eigen/LU>
#include <cmath>

namespace tickfit {
namespace {

using row_array = hellinger_rows::row_array;
constexpr double kernel_variance = hellinger_rows::kernel_variance;

struct solution {
  Eigen::Vector3d theta;  // intercept, slope and log variance, in columns
  double affinity = 0;
  row_array row_variances;  // each row's own, in columns
};

/// Expands per-row curvatures in (mean, log variance) to a matrix in theta.
Eigen::Matrix3d curvature(const row_array& levels, const row_array& mean_mean, const row_array& mean_variance,
                          double variance_variance) noexcept {
  const double by_level = (mean_mean * levels).sum();
  const double mixed = mean_variance.sum();
  const double mixed_by_level = (mean_variance * levels).sum();
  return Eigen::Matrix3d{{mean_mean.sum(), by_level, mixed},
                         {by_level, (mean_mean * levels.square()).sum(), mixed_by_level},
                         {mixed, mixed_by_level, variance_variance}};
}

bool positive_definite(const Eigen::Matrix3d& matrix) noexcept {
  return matrix(0, 0) > 0 && matrix.topLeftCorner<2, 2>().determinant() > 0 && matrix.determinant() > 0;
}

/// That of least squares, which on ordinary steps is nearly the answer, unless wild ones have widened it.
Eigen::Vector3d starting_point(const hellinger_rows& rows, double sparse_rows) noexcept {
  constexpr double scale_variance = 4;  // a column is half the increments' robust scale
  constexpr double widest_variance = 1.6 * scale_variance;
  constexpr double binning_variance = 1.0 / 6;
  const hellinger_rows::plain_line line = rows.least_squares();
  const double variance = (line.variance - binning_variance) / sparse_rows;
  if (variance > 0 && variance < widest_variance)
    return {line.intercept, line.slope, std::log(variance + kernel_variance)};
  return {0, 0, std::log(scale_variance + kernel_variance)};
}

/// Newton's method, with Fisher scoring wherever the surface is not concave enough. A Newton step of one standard error
/// leaves about a hundredth of one, so the first is usually the last.
[[gnu::flatten]] std::optional<solution> maximise_affinity(const hellinger_rows& rows, Eigen::Vector3d theta) noexcept {
  constexpr int max_steps = 40;
  constexpr double min_curvature_ratio = 0.1;
  constexpr double last_newton_step = 1;  // these two are in standard errors
  constexpr double last_scoring_step = 0.1;
  constexpr double singular = 1e-9;
  const row_array& levels = rows.levels();
  for (int step = 0; step < max_steps; ++step) {
    const double variance = std::exp(theta[2]);
    const double deviation = std::sqrt(variance);
    const auto [m0, m1, m2, m3, m4] =
        rows.affinity_moments(theta[0] + theta[1] * levels, row_array::Constant(variance));
    const double affinity = m0.sum();
    const Eigen::Vector3d gradient{m1.sum() / (2 * deviation), (m1 * levels).sum() / (2 * deviation),
                                   (m2 - m0).sum() / 4};
    const Eigen::Matrix3d fisher = curvature(levels, m0 * (0.25 / variance), row_array::Zero(), affinity / 8);
    const Eigen::Matrix3d newton = curvature(levels, (2 * m0 - m2) * (0.25 / variance),
                                             (5 * m1 - m3) * (0.125 / deviation), (6 * m2 - m4 - m0).sum() / 16);
    if (!(fisher.determinant() > singular * fisher.diagonal().prod())) return std::nullopt;
    const bool concave = positive_definite(newton) && newton.determinant() > min_curvature_ratio * fisher.determinant();
    const Eigen::Vector3d move = (concave ? newton : fisher).inverse() * gradient;
    const double length_in_errors = std::sqrt(4 * move.dot(fisher * move));
    theta += move / std::max(1.0, length_in_errors / std::sqrt(affinity));
    if (!(length_in_errors < (concave ? last_newton_step : last_scoring_step))) continue;
    const row_array moment_ratios = (m0 > 0).select(m2 / m0, 1);
    return solution{theta, affinity + gradient.dot(move) / 2,
                    hellinger_rows::residual_variance(moment_ratios, row_array::Constant(variance))};
  }
  return std::nullopt;
}

}  // namespace

double decayed_span(double rate, double steps) noexcept {
  return rate == 0 ? steps : -std::expm1(-rate * steps) / rate;
}

double lag_fit::persistence() const noexcept {
  constexpr double least = 0.001;
  return std::max(1 + slope, least);
}

double lag_fit::rate() const noexcept {
  return -std::log(persistence()) / lag;
}

double lag_fit::variance_over(double steps) const noexcept {
  return decayed_span(2 * rate(), steps);
}

std::optional<lag_fit> fit_lag(const lag_table& table, bool averaged) noexcept {
  constexpr double max_zero_share = 0.4;
  constexpr double min_pairs = 100;
  constexpr double min_resolved_variance = 0.25;
  const double width = table.column_width();
  if (width == 0 || table.zero_share() > max_zero_share) return std::nullopt;
  const hellinger_rows rows(table);
  const double pairs = rows.pairs().sum();
  if (pairs < min_pairs) return std::nullopt;
  lag_fit fit;
  fit.lag = static_cast<double>(table.lag());
  const auto occupied_rows = static_cast<double>((rows.pairs() > 0).count());
  const double sparse_rows = 1 + fit.sparse_row_pairs() * occupied_rows / pairs;
  const std::optional<solution> best = maximise_affinity(rows, starting_point(rows, sparse_rows));
  if (!best) return std::nullopt;
  const double variance = std::exp(best->theta[2]);
  if (variance < kernel_variance + min_resolved_variance) return std::nullopt;

  fit.pairs = pairs;
  fit.mean_level = table.levels().centre + width * rows.mean_level();
  fit.drift = table.increments().centre + width * best->theta[0];
  fit.slope = best->theta[1];
  fit.misfit = std::max(0.0, 1 - best->affinity / pairs);

  // Averaging over a step takes a third of a step from the variance of an increment, but nothing from that
  // of a long sum of them. It leaves the slope alone, because the instrument is a step further back.
  const double built_up = fit.variance_over(fit.lag);
  const double lost = averaged ? (1 + fit.persistence() * fit.persistence()) / 6 : 0;
  const double hidden_factor = built_up / std::max(built_up - lost, built_up / 3);
  const double residual_variance = (variance - kernel_variance) * sparse_rows * hidden_factor;
  // A row's spread of x[t] about its mean widens its increments too.
  const double row_spread = fit.slope *
                            (fit.slope * fit.variance_over(static_cast<double>(instrument_lag(table.lag()))) +
                             (averaged ? hidden_factor / 3 : 0)) /
                            built_up;
  fit.noise_variance = width * width * residual_variance / std::max(1 + row_spread, 0.5);
  fit.variance_per_column = fit.noise_variance / (variance - kernel_variance);

  // The slope's error is the larger of the plain one and one that lets each row have its own variance,
  // without which changing volatility doubles the false verdicts. The factor `lag` covers the overlap.
  const row_array leverage = rows.pairs() * rows.levels().square();
  const double spread = leverage.sum();
  const row_array row_variance = hidden_factor * best->row_variances;
  fit.slope_se = std::sqrt(fit.lag * std::max(residual_variance, (leverage * row_variance).sum() / spread) / spread);
  fit.drift_se = width * std::sqrt(fit.lag * residual_variance / pairs);
  fit.instrument_strength = spread * std::pow(width / table.levels().scale, 2);
  return fit;
}

}  // namespace tickfit
