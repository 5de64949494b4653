#pragma once
#include "density/smoother.hpp"
#include "tickfit/diffusion/invariant_model.hpp"

#include <Eigen/Core>
#include <optional>

namespace tickfit {

/// The minimum Hellinger distance fit of a model to a binned density, by Gauss-Newton steps on the square
/// roots of both, with derivatives by differences.
class hellinger_solver {
public:
  static constexpr int max_cells = 64 * 64;
  static constexpr int max_parameters = invariant_model::max_parameters;
  /// A value at each node.
  using field = Eigen::Array<float, Eigen::Dynamic, 1, 0, max_cells, 1>;
  using vector = Eigen::Matrix<double, max_parameters, 1>;
  using matrix = Eigen::Matrix<double, max_parameters, max_parameters>;

  /// How much of each coordinate is left after one step, along axes on which the samples are uncorrelated.
  struct serial_dependence {
    std::array<field, 2> modes;  ///< each such coordinate at each node
    std::array<double, 2> persistence{};
  };

  /// `shares` sums to one, with nothing on the border; `bandwidths` are in nodes. The arguments must outlive it.
  hellinger_solver(const invariant_model& model, const model_grid& grid, const field& shares,
                   const std::array<double, 2>& bandwidths, bool smooth_model) noexcept;

  /// False if it does not converge. `samples` sets the tolerance.
  [[nodiscard]] bool minimise(const invariant_model::starting_point& start, double samples) noexcept;

  // The rest need a minimum.

  [[nodiscard]] const vector& theta() const noexcept { return theta_; }
  [[nodiscard]] double misfit() const noexcept { return misfit_; }
  /// The covariance of theta times the number of samples.
  [[nodiscard]] matrix long_run_covariance(const serial_dependence& dependence) const noexcept;

private:
  void smooth(field& values, const std::array<smoother, 2>& filters) const noexcept;
  /// The square roots of the model's masses; false if theta is impossible.
  [[nodiscard]] bool model_roots(const vector& theta, field& roots) const noexcept;
  [[nodiscard]] bool differentiate(const vector& scale) noexcept;

  const invariant_model* model_;
  model_grid grid_;
  const field* shares_;
  std::array<smoother, 2> filters_;
  std::array<smoother, 2> model_filters_;  // wider, by the blur that binning gave the data
  bool smooths_model_;
  int size_;
  field data_roots_;

  vector theta_;
  vector scale_;
  field roots_;
  std::array<field, max_parameters> slopes_;  // of `roots_`, for a change of one scale in each parameter
  matrix inverse_curvature_;
  double misfit_ = 0;
};

[[nodiscard]] inline invariant_model::parameters as_parameters(const hellinger_solver::vector& theta) noexcept {
  invariant_model::parameters values{};
  std::copy_n(theta.data(), values.size(), values.begin());
  return values;
}

}  // namespace tickfit
