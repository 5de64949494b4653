#pragma once
#include "tickfit/fractional/drift.hpp"
#include "tickfit/window/windowed.hpp"

#include <cmath>

namespace tickfit::testing {

/// A drift from a function of the state and the parameters.
class plain_drift final : public drift_function {
public:
  using rule = drift_point (*)(const drift_point&, const drift_point&);

  plain_drift(std::size_t dimension, rule value) : dimension_(dimension), value_(value) {}

  [[nodiscard]] std::size_t dimension() const noexcept override { return dimension_; }
  void set_parameters(const drift_point& theta) noexcept override { theta_ = theta; }
  [[nodiscard]] drift_point at(drift_point state) noexcept override { return value_(state, theta_); }

private:
  std::size_t dimension_;
  rule value_;
  drift_point theta_{};
};

inline drift_point linear_drift(const drift_point& x, const drift_point& theta) {
  return {-theta[0] * x[0]};
}

inline drift_point cosine_drift(const drift_point& x, const drift_point& theta) {
  return {-x[0] * (1 + std::cos(theta[0] * x[0]))};
}

inline drift_point coupled_drift(const drift_point& x, const drift_point& theta) {
  const auto pull = [&](double own, double other) {
    return -theta[0] * own - theta[1] * (own - other) - own * own * own / 2;
  };
  return {pull(x[0], x[1]), pull(x[1], x[0])};
}

/// Slides the window on over a whole path.
inline drift_estimate solve_after(windowed<drift_estimator>& estimator, const drift_samples& path) {
  for (std::size_t i = 0; i < path[0].size(); ++i) {
    const drift_point sample{path.front()[i], path.back()[i]};
    estimator.push(std::span{sample}.first(path.size()));
  }
  return estimator.solve();
}

}  // namespace tickfit::testing
