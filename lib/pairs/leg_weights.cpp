#include "pairs/leg_weights.hpp"

#include <Eigen/Eigenvalues>

namespace tickfit {

leg_values leg_weights::hedge() const noexcept {
  if (legs_ == 1) return {1};
  if (legs_ == 2) return {1, -std::copysign(std::sqrt(product(0, 0) / product(1, 1)), product(0, 1))};
  using matrix = Eigen::Matrix<double, most_tested_legs, most_tested_legs>;
  const auto place = [](std::size_t leg) { return static_cast<Eigen::Index>(leg); };
  leg_values deviations{};
  matrix correlations = matrix::Identity() * (most_tested_legs + 1.0);  // so that no unused leg is the least
  for (std::size_t leg = 0; leg < legs_; ++leg) {
    deviations[leg] = std::sqrt(product(leg, leg));
    for (std::size_t other = 0; other <= leg; ++other)
      correlations(place(leg), place(other)) = product(leg, other) / deviations[leg] / deviations[other];
  }
  const Eigen::SelfAdjointEigenSolver<matrix> solver(correlations);
  const matrix& vectors = solver.eigenvectors();
  leg_values weights{};
  for (std::size_t leg = 0; leg < legs_; ++leg)
    weights[leg] = (vectors(place(leg), 0) / deviations[leg]) / (vectors(0, 0) / deviations[0]);
  return weights;
}

/// By Gram and Schmidt's method, with `leg` last.
leg_values leg_weights::residual(std::size_t leg, std::size_t first) const noexcept {
  std::array<leg_values, most_tested_legs> residuals{};
  for (std::size_t each = first; each < legs_; ++each) residuals[each][each] = 1;
  for (std::size_t pivot = first; pivot < legs_; ++pivot) {
    if (pivot == leg) continue;
    leg_values with_legs{};
    for (std::size_t row = 0; row < legs_; ++row) {
      for (std::size_t column = 0; column < legs_; ++column)
        with_legs[row] += product(row, column) * residuals[pivot][column];
    }
    for (std::size_t later = first; later < legs_; ++later) {
      if (later <= pivot && later != leg) continue;
      const double share = with_legs[later] / with_legs[pivot];
      for (std::size_t column = 0; column < legs_; ++column)
        residuals[later][column] -= share * residuals[pivot][column];
    }
  }
  return residuals[leg];
}

double leg_weights::scatter(const leg_values& weights) const noexcept {
  double sum = 0;
  for (std::size_t leg = 0; leg < legs_; ++leg) {
    for (std::size_t other = 0; other < legs_; ++other) sum += weights[leg] * weights[other] * product(leg, other);
  }
  return sum;
}

}  // namespace tickfit
