#include "tickfit/diffusion/linear.hpp"

#include "diffusion/moment_covariance.hpp"
#include "diffusion/reversion_report.hpp"
#include "tickfit/core/state_archive.hpp"

#include <stdexcept>

namespace tickfit {
namespace {

using group_moments = gated_moments<max_group_dimension>;
using complex = eigensystem::complex;
using Eigen::Index;

/// The 5% points of Johansen's largest-eigenvalue test with a constant, by dimension from 1. The best
/// combination's squared score is at most that statistic, so these allow for having picked it.
constexpr std::array<double, max_group_dimension> critical_squared_scores{8.18,  14.90, 21.07, 27.14,
                                                                          33.32, 39.43, 44.91, 51.07};

small_matrix sandwiched(const small_matrix& outer, const small_matrix& inner) noexcept {
  return small_matrix(outer.lazyProduct(inner)).lazyProduct(outer.transpose());
}

/// x[t+L] - x[t] = mean_increment + slope (x[t] - mean_level) + residual, with each coordinate in units of
/// its increments' deviation, so that the sizes of the prices do not matter.
struct regression {
  small_vector scale;
  small_vector mean_level;
  small_vector mean_increment;
  small_matrix slope;
  small_matrix residual;  // its covariance; for averaged samples, the hidden process's
  small_matrix leverage;  // Cov(slope_ab, slope_cd) = residual_ac leverage_bd
  double independent_terms = 0;
  eigensystem step;  // of I + slope

  [[nodiscard]] static std::optional<regression> of(const group_moments::sums& sums, const window_options& options,
                                                    double lag) noexcept {
    const std::size_t dimension = options.dimension;
    const auto size = static_cast<Index>(dimension);
    regression fit;
    fit.scale =
        covariance_of(sums, dimension, group_moments::increment, group_moments::increment).diagonal().cwiseSqrt();
    const auto covariance = [&](group_moments::part rows, group_moments::part columns) -> small_matrix {
      return covariance_of(sums, dimension, rows, columns).cwiseQuotient(fit.scale.lazyProduct(fit.scale.transpose()));
    };
    fit.mean_level = small_vector::Map(&sums.means[group_moments::level * dimension], size);
    fit.mean_increment =
        small_vector::Map(&sums.means[group_moments::increment * dimension], size).cwiseQuotient(fit.scale);
    const std::optional<small_matrix> inverse = inverse_of(covariance(group_moments::level, group_moments::instrument));
    if (!inverse) return std::nullopt;
    fit.slope = covariance(group_moments::increment, group_moments::instrument).lazyProduct(*inverse);
    const small_matrix explained = fit.slope.lazyProduct(covariance(group_moments::level, group_moments::increment));
    fit.residual = covariance(group_moments::increment, group_moments::increment) - explained - explained.transpose() +
                   sandwiched(fit.slope, covariance(group_moments::level, group_moments::level));
    fit.residual *= sums.count / (sums.count - lag * static_cast<double>(dimension + 1)) *
                    (options.averaged ? lag / (lag - 1.0 / 3) : 1);
    fit.independent_terms = sums.count / lag;
    fit.leverage = sandwiched(inverse->transpose(), covariance(group_moments::instrument, group_moments::instrument)) /
                   fit.independent_terms;
    const auto step = eigensystem::of(small_matrix::Identity(size, size) + fit.slope);
    if (!step) return std::nullopt;
    fit.step = *step;
    return fit;
  }

  /// The standard error of the size of one eigenvalue.
  [[nodiscard]] double error_of(Index mode) const noexcept {
    const auto left = step.left.row(mode);
    const auto right = step.right.col(mode);
    const auto form = [](const auto& vector, const small_matrix& matrix) {
      return std::real(vector.dot(matrix.cast<complex>().lazyProduct(vector)));
    };
    const double variance = form(left.transpose(), residual) * form(right, leverage);
    return std::sqrt(step.values[mode].imag() == 0 ? variance : variance / 2);
  }

  [[nodiscard]] double score_of(Index mode) const noexcept {
    return (std::abs(step.values[mode]) - 1) / error_of(mode);
  }
};

template <class Value> void fill(linear_estimate::matrix& target, Index size, Value value) noexcept {
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j) {
      parameter& entry = target[static_cast<std::size_t>(i)][static_cast<std::size_t>(j)];
      entry = value(i, j);
      drop_non_finite(entry);
    }
  }
}

/// `span` is the lag in the unit of time.
void report_matrices(const regression& fit, double lag, double span, linear_estimate& result) noexcept {
  const Index size = fit.scale.size();
  const small_matrix drift = fit.step.mapped([](complex value) { return std::log(value); });
  // The logarithm's derivative is close to a product with the inverse square root on each side.
  const small_matrix root = fit.step.mapped([](complex value) { return 1.0 / std::sqrt(value); });
  const small_vector row_variances = sandwiched(root, fit.residual).diagonal();
  const small_vector column_variances = sandwiched(root.transpose(), fit.leverage).diagonal();
  fill(result.drift, size, [&](Index i, Index j) {
    const double unit = fit.scale[i] / fit.scale[j] / span;
    return quantity::symmetric(drift(i, j) * unit, std::sqrt(row_variances[i] * column_variances[j]) * unit);
  });

  // In the eigenvectors' basis, noise builds up over the lag entry by entry.
  small_matrix_of<complex> modes = small_matrix_of<complex>(fit.step.left.lazyProduct(fit.residual.cast<complex>()))
                                       .lazyProduct(fit.step.left.transpose());
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j) {
      const complex exponent = std::log(fit.step.values[i]) + std::log(fit.step.values[j]);
      if (std::abs(exponent) > 1e-8) modes(i, j) *= exponent / (std::exp(exponent) - 1.0);
    }
  }
  const small_matrix noise =
      small_matrix_of<complex>(fit.step.right.lazyProduct(modes)).lazyProduct(fit.step.right.transpose()).real();
  const double overlap = (2 * lag * lag + 1) / (3 * lag * lag);
  const small_vector through_drift = sandwiched(noise, column_variances.asDiagonal()).diagonal();
  fill(result.noise, size, [&](Index i, Index j) {
    const double unit = fit.scale[i] * fit.scale[j] / span;
    const double sampling = (noise(i, i) * noise(j, j) + noise(i, j) * noise(i, j)) * overlap / fit.independent_terms;
    const double of_drift =
        (row_variances[i] * through_drift[j] + row_variances[j] * through_drift[i]) / (i == j ? 2 : 4);
    return quantity::symmetric(noise(i, j) * unit, std::sqrt(sampling + of_drift) * unit);
  });
}

void report_mean(const regression& fit, linear_estimate& result) noexcept {
  const small_matrix to_rest = fit.step.mapped([](complex value) { return 1.0 / (1.0 - value); });
  const small_vector offset = to_rest.lazyProduct(fit.mean_increment);
  const small_vector variances = sandwiched(to_rest, fit.residual).diagonal() *
                                 (1 / fit.independent_terms + offset.dot(fit.leverage.lazyProduct(offset)));
  for (Index i = 0; i < offset.size(); ++i) {
    result.mean[static_cast<std::size_t>(i)] =
        quantity::symmetric(fit.mean_level[i] + fit.scale[i] * offset[i], fit.scale[i] * std::sqrt(variances[i]));
  }
}

/// The mode's left eigenvector. If another mode reverts about as fast, or spirals with it, any mix of the
/// two would do, and the weights get no intervals.
void report_weights(const regression& fit, Index mode, linear_estimate& result) noexcept {
  Index largest = 0;
  fit.step.left.row(mode).cwiseAbs().cwiseQuotient(fit.scale.transpose()).maxCoeff(&largest);
  const small_vector scaled = (fit.step.left.row(mode) / fit.step.left(mode, largest)).real().transpose();
  const complex own = fit.step.values[mode];
  small_matrix sensitivity = fit.step.mapped([own](complex value) { return value == own ? 0 : 1.0 / (own - value); });
  // Estimated eigenvalues repel each other, so small gaps look wider than they are.
  constexpr double min_gap_in_errors = 5;
  const bool distinct =
      own.imag() == 0 && ((fit.step.values.array() - own).abs() < min_gap_in_errors * fit.error_of(mode)).count() == 1;
  result.flags.set(flag::modes_overlap, !distinct);
  sensitivity -= small_vector(sensitivity.col(largest)).lazyProduct(scaled.transpose());
  const small_vector variances =
      scaled.dot(fit.residual.lazyProduct(scaled)) * sandwiched(sensitivity.transpose(), fit.leverage).diagonal();
  for (Index i = 0; i < scaled.size(); ++i) {
    const double unit = fit.scale[largest] / fit.scale[i];
    const double se = i == largest ? 0 : std::sqrt(variances[i]) * unit;
    const double weight = i == largest ? 1 : scaled[i] * unit;
    result.weights[static_cast<std::size_t>(i)] = distinct ? quantity::symmetric(weight, se) : quantity{weight};
  }
}

window_options with_group_dimension(const window_options& options) {
  if (options.dimension < 2 || options.dimension > max_group_dimension)
    throw std::invalid_argument("a linear fit takes 2 to 8 coordinates");
  return options;
}

}  // namespace

linear_estimator::linear_estimator(const window_options& options)
    : options_(checked(with_group_dimension(options))), moments_(options) {}

linear_estimate linear_estimator::solve(const sample_ring& ring) const noexcept {
  constexpr double min_terms_per_coordinate = 5;
  constexpr double max_persistence_error = 0.25;  // past it the earlier sample is too weak an instrument
  linear_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  if (result.status != status::ok) return result;
  const group_moments::sums sums = moments_.total(ring);
  const auto lag = static_cast<double>(moments_.lag());
  const bool enough = sums.count >= min_terms_per_coordinate * lag * static_cast<double>(options_.dimension + 1);
  const std::optional<regression> fit = enough ? regression::of(sums, options_, lag) : std::nullopt;
  if (!fit) {
    result.status = status::unresolved;
    return result;
  }
  Index fastest = 0;
  const double persistence = fit->step.values.cwiseAbs().minCoeff(&fastest);
  const bool too_noisy = !(fit->error_of(fastest) < max_persistence_error);
  if (fit->step.values.real().minCoeff() <= too_fast_persistence || too_noisy) {
    result.status = lag > 1 && too_noisy ? status::unresolved : status::too_fast;
    return result;
  }
  result.flags.set(flag::noise_not_ruled_out, moments_.sticky());
  const double span = lag * options_.dt;
  report_matrices(*fit, lag, span, result);
  const quantity kappa =
      quantity::symmetric(-std::log(persistence) / span, fit->error_of(fastest) / (persistence * span));
  const double score = fit->score_of(fastest);
  result.kappa = kappa;
  if (std::isfinite(score)) result.score = quantity{score};  // an exact path has no error to divide by
  result.lag = quantity{lag};
  result.verdict =
      score < -std::sqrt(critical_squared_scores[options_.dimension - 1]) ? verdict::reverting : verdict::no_evidence;
  if (result.verdict != verdict::reverting) return result;
  result.half_life = half_life_of(kappa);
  report_weights(*fit, fastest, result);
  Index slowest = 0;
  fit->step.values.cwiseAbs().maxCoeff(&slowest);
  if (fit->score_of(slowest) < critical_score) report_mean(*fit, result);
  return result;
}

void linear_estimator::exchange_state(state_archive& archive) {
  archive(moments_);
}

}  // namespace tickfit
