#include "diffusion/hellinger_solver.hpp"

#include <Eigen/Cholesky>

namespace tickfit {
namespace {

double dot(const hellinger_solver::field& a, const hellinger_solver::field& b) noexcept {
  return (a * b).sum();
}

/// The variance of a mean of an autoregression, over that of independent samples.
double inflation(double persistence) noexcept {
  return (1 + persistence) / (1 - persistence);
}

}  // namespace

hellinger_solver::hellinger_solver(const invariant_model& model, const model_grid& grid, const field& shares,
                                   const std::array<double, 2>& bandwidths, bool smooth_model) noexcept
    : model_(&model), grid_(grid), shares_(&shares), smooths_model_(smooth_model && !model.smooths_itself()),
      size_(static_cast<int>(model.parameter_count())), data_roots_(shares) {
  for (std::size_t c = 0; c < grid.dimension; ++c) {
    const double widest = static_cast<double>(max_radius_in_place(grid.dimension)) / smoother::radius_in_widths;
    const double width = kernel_width(std::min(bandwidths[c], widest));
    const double total_variance = width * width + binning_variance;
    filters_[c] = smoother::gaussian(width);
    if (smooths_model_) model_filters_[c] = smoother::gaussian(std::sqrt(total_variance));
    grid_.kernel_variance[c] =
        smooth_model && model.smooths_itself() ? total_variance * std::pow(grid.axes[c].spacing, 2) : 0;
  }
  smooth(data_roots_, filters_);
  data_roots_ /= data_roots_.sum();
  for (float& root : data_roots_) root = std::sqrt(root);
}

void hellinger_solver::smooth(field& values, const std::array<smoother, 2>& filters) const noexcept {
  smooth_in_place({values.data(), grid_.size()}, grid_.nodes, std::span{filters}.first(grid_.dimension));
}

bool hellinger_solver::model_roots(const vector& theta, field& roots) const noexcept {
  constexpr float least_exponent = -40;  // stays clear of slow denormal numbers
  roots.resize(static_cast<Eigen::Index>(grid_.size()));
  if (!model_->log_density(as_parameters(theta), grid_, {roots.data(), grid_.size()})) return false;
  const float peak = roots.maxCoeff();
  if (!std::isfinite(peak)) return false;
  if (smooths_model_) {
    roots = (roots - peak).max(least_exponent).exp();
    roots[0] = roots[roots.size() - 1] = 0;  // overflow, in the data
    smooth(roots, model_filters_);
    for (float& root : roots) root = std::sqrt(root);
  } else {
    roots = ((roots - peak).max(least_exponent) * 0.5F).exp();
  }
  const float norm = std::sqrt(roots.square().sum());
  roots *= 1 / norm;
  return norm > 0;
}

bool hellinger_solver::differentiate(const vector& scale) noexcept {
  constexpr double step = 1e-3;  // of a scale: as small as floats allow
  matrix curvature = matrix::Identity();
  for (int k = 0; k < size_; ++k) {
    field& slope = slopes_[static_cast<std::size_t>(k)];
    const vector moved = theta_ + step * scale[k] * vector::Unit(k);
    if (moved[k] == theta_[k] || !model_roots(moved, slope)) return false;
    slope = (slope - roots_) * static_cast<float>(scale[k] / (moved[k] - theta_[k]));
    // A difference picks up a little of the roots themselves, to which a true slope is orthogonal.
    slope -= static_cast<float>(dot(slope, roots_)) * roots_;
    for (int other = 0; other <= k; ++other)
      curvature(k, other) = curvature(other, k) = dot(slope, slopes_[static_cast<std::size_t>(other)]);
  }
  const Eigen::LLT<matrix> factors(curvature);
  for (int k = 0; k < max_parameters; ++k) inverse_curvature_.col(k) = factors.solve(vector(vector::Unit(k)));
  return factors.info() == Eigen::Success && inverse_curvature_.allFinite();
}

bool hellinger_solver::minimise(const invariant_model::starting_point& start, double samples) noexcept {
  constexpr int max_steps = 30;
  constexpr int max_halvings = 8;
  constexpr double tolerance_in_errors = 0.2;  // of the last step, which is still taken
  constexpr double float_resolution = 1e-7;
  theta_ = vector::Map(start.theta.data());
  scale_ = vector::Map(start.scale.data());
  if (!model_roots(theta_, roots_)) return false;
  misfit_ = double{(data_roots_ - roots_).square().sum()} / 2;
  field trial;
  for (int step = 0; step < max_steps; ++step) {
    if (!differentiate(scale_)) return false;
    trial = data_roots_ - roots_;
    vector gradient = vector::Zero();
    for (int k = 0; k < size_; ++k) gradient[k] = dot(slopes_[static_cast<std::size_t>(k)], trial);
    // Data that the model does not reach lower the curvature in proportion.
    vector move = inverse_curvature_ * gradient / std::max(0.5, 1 - misfit_);
    const double gain = move.dot(gradient);
    const bool converged = 4 * samples * gain < tolerance_in_errors * tolerance_in_errors || gain < float_resolution;
    bool improved = false;
    for (int halving = 0; halving < max_halvings && !improved; ++halving, move /= 2) {
      const vector moved = theta_ + move.cwiseProduct(scale_);
      if (!model_roots(moved, trial)) continue;
      const double misfit = double{(data_roots_ - trial).square().sum()} / 2;
      improved = converged || misfit < misfit_;
      if (!improved) continue;
      theta_ = moved;
      misfit_ = misfit;
      roots_ = trial;
    }
    if (converged || !improved) return improved || 4 * samples * gain < 1;
  }
  return false;
}

/// A sample's pull on theta is its smoothed score. A diffusion with linear drift forgets polynomials of
/// degree k at k times its rate, so the pull is split into its linear part, its quadratic part and the
/// rest, and each part's variance is inflated by its own persistence.
hellinger_solver::matrix hellinger_solver::long_run_covariance(const serial_dependence& dependence) const noexcept {
  constexpr int max_basis = 6;
  constexpr int max_columns = max_basis + max_parameters;
  constexpr float least_root = 1e-5F;
  std::array<field, max_columns> columns;
  std::array<double, max_basis> persistence{};
  columns[0] = field::Ones(roots_.size());
  std::size_t basis = 1;
  for (std::size_t c = 0; c < grid_.dimension; ++c, ++basis) {
    columns[basis] = dependence.modes[c];
    persistence[basis] = dependence.persistence[c];
  }
  for (std::size_t c = 0; c < grid_.dimension; ++c) {
    for (std::size_t other = 0; other <= c; ++other, ++basis) {
      columns[basis] = dependence.modes[c] * dependence.modes[other];
      persistence[basis] = dependence.persistence[c] * dependence.persistence[other];
    }
  }
  const auto parameters = static_cast<std::size_t>(size_);
  for (std::size_t k = 0; k < parameters; ++k) {
    columns[basis + k] = slopes_[k] / (2 * roots_.max(least_root));
    smooth(columns[basis + k], filters_);
  }
  // Samples where the model has next to nothing are outliers, which the fit ignores.
  constexpr float outlier_ratio = 4;
  field weights = *shares_ * (outlier_ratio * roots_ / data_roots_.max(least_root)).min(1).square();
  weights /= weights.sum();

  Eigen::Matrix<double, max_columns, max_columns> gram = Eigen::Matrix<double, max_columns, max_columns>::Zero();
  for (std::size_t i = 0; i < basis + parameters; ++i) {
    const field weighted = weights * columns[i];
    for (std::size_t j = 0; j <= i; ++j) {
      gram(static_cast<Eigen::Index>(i), static_cast<Eigen::Index>(j)) =
          gram(static_cast<Eigen::Index>(j), static_cast<Eigen::Index>(i)) = dot(weighted, columns[j]);
    }
  }
  // Sweeping out each polynomial in turn orthogonalises them.
  const auto first_score = static_cast<Eigen::Index>(basis);
  matrix variance = matrix::Zero();
  for (Eigen::Index b = 0; b < first_score; ++b) {
    constexpr double least_pivot = 1e-6;
    if (gram(b, b) < least_pivot) continue;
    const Eigen::Matrix<double, max_columns, 1> loading = gram.col(b) / std::sqrt(gram(b, b));
    gram -= loading.lazyProduct(loading.transpose());
    const vector pull = loading.segment<max_parameters>(first_score);
    if (b > 0) variance += inflation(persistence[static_cast<std::size_t>(b)]) * pull.lazyProduct(pull.transpose());
  }
  variance += inflation(std::pow(std::ranges::max(dependence.persistence), 3)) *
              gram.block<max_parameters, max_parameters>(first_score, first_score);
  const matrix to_theta = scale_.asDiagonal() * inverse_curvature_ / std::max(0.5, 1 - misfit_);
  return matrix(to_theta.lazyProduct(variance)).lazyProduct(to_theta.transpose());
}

}  // namespace tickfit
