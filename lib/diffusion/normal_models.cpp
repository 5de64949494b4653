#include "tickfit/diffusion/invariant_models.hpp"

#include <cmath>

namespace tickfit {
namespace {

/// Theta is each coordinate's variance; then the covariance, if it is free; then the means, if they are.
class normal_model final : public invariant_model {
public:
  normal_model(std::size_t dimension, bool correlated, const known_values& known)
      : dimension_(dimension), correlated_(correlated), known_(known) {}

  [[nodiscard]] std::size_t parameter_count() const noexcept override {
    return first_mean() + (known_.mean ? 0 : dimension_);
  }
  [[nodiscard]] bool smooths_itself() const noexcept override { return true; }

  [[nodiscard]] starting_point start(const sample_spread& samples) const noexcept override {
    starting_point point;
    for (std::size_t c = 0; c < dimension_; ++c) {
      const double offset = samples.mean[c] - known_.mean.value_or(samples.mean[c]);
      point.theta[c] = point.scale[c] = samples.deviation[c] * samples.deviation[c] + offset * offset;
      if (known_.mean) continue;
      point.theta[first_mean() + c] = samples.mean[c];
      point.scale[first_mean() + c] = samples.deviation[c];
    }
    if (!correlated_) return point;
    point.scale[dimension_] = samples.deviation[0] * samples.deviation[1];
    point.theta[dimension_] = samples.correlation * point.scale[dimension_];
    return point;
  }

  [[nodiscard]] bool log_density(const parameters& theta, const model_grid& grid,
                                 std::span<float> out) const noexcept override {
    const double first = theta[0] + grid.kernel_variance[0];
    const double second = dimension_ == 2 ? theta[1] + grid.kernel_variance[1] : first;
    const double slope = covariance(theta) / first;  // of the second coordinate on the first
    const double remainder = second - slope * covariance(theta);
    if (!(first > 0 && remainder > 0)) return false;
    const std::array<double, 2> centre{mean(theta, 0), dimension_ == 2 ? mean(theta, 1) : 0};
    const std::array<double, 2> weight{-0.5 / first, -0.5 / remainder};
    grid.fill(out, [=](double x, double y) {
      const double residual = y - centre[1] - slope * (x - centre[0]);
      return weight[0] * (x - centre[0]) * (x - centre[0]) + weight[1] * residual * residual;
    });
    return true;
  }

  [[nodiscard]] std::vector<reported_name> reported() const override {
    std::vector<reported_name> names;
    const auto for_each_coordinate = [&](std::string_view name, std::string_view unit, bool positive) {
      for (std::size_t c = 1; c <= dimension_; ++c)
        names.push_back({std::string(name) + (dimension_ > 1 ? "_" + std::to_string(c) : ""), unit, positive});
    };
    if (!known_.mean) for_each_coordinate("mean", "X", false);
    for_each_coordinate("variance", "X²", true);
    if (correlated_) names.push_back({"covariance", "X²"});
    if (known_.sigma && !correlated_) for_each_coordinate("kappa", "1/T", true);
    if (known_.sigma && correlated_) {
      for_each_coordinate("a", "X/T", false);
      for (const char* const name : {"b_1_1", "b_1_2", "b_2_2"}) names.push_back({name, "1/T"});
    }
    return names;
  }

  [[nodiscard]] reported_values report(const parameters& theta) const noexcept override {
    reported_values values{};
    double* next = values.data();
    for (std::size_t c = 0; c < dimension_ && !known_.mean; ++c) *next++ = mean(theta, c);
    next = std::copy_n(theta.begin(), first_mean(), next);
    if (!known_.sigma) return values;
    const double half_noise = *known_.sigma * *known_.sigma / 2;
    for (std::size_t c = 0; c < dimension_ && !correlated_; ++c) *next++ = half_noise / theta[c];
    if (!correlated_) return values;
    const double determinant = theta[0] * theta[1] - covariance(theta) * covariance(theta);
    const double factor = determinant > 0 ? -half_noise / determinant : NAN;
    const std::array drift{factor * theta[1], -factor * covariance(theta), factor * theta[0]};
    for (std::size_t c = 0; c < 2; ++c) *next++ = -drift[c] * mean(theta, 0) - drift[c + 1] * mean(theta, 1);
    std::ranges::copy(drift, next);
    return values;
  }

private:
  [[nodiscard]] std::size_t first_mean() const noexcept { return dimension_ + std::size_t{correlated_}; }
  [[nodiscard]] double mean(const parameters& theta, std::size_t c) const noexcept {
    return known_.mean.value_or(theta[first_mean() + c]);
  }
  [[nodiscard]] double covariance(const parameters& theta) const noexcept {
    return correlated_ ? theta[dimension_] : 0;
  }

  std::size_t dimension_;
  bool correlated_;
  known_values known_;
};

}  // namespace

std::unique_ptr<invariant_model> make_ou_model(std::size_t dimension, const known_values& known) {
  return std::make_unique<normal_model>(dimension, false, known);
}

std::unique_ptr<invariant_model> make_linear_model(const known_values& known) {
  return std::make_unique<normal_model>(2, true, known);
}

}  // namespace tickfit
