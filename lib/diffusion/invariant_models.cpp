#include "tickfit/diffusion/invariant_models.hpp"

#include <Eigen/Core>
#include <cmath>
#include <limits>

namespace tickfit {
namespace {

constexpr std::size_t max_nodes = 128;
constexpr float impossible = -std::numeric_limits<float>::infinity();
using node_values = Eigen::Array<double, Eigen::Dynamic, 1, 0, max_nodes, 1>;

/// Each node's distance from `centre`, in units of `scale`.
node_values distances(const model_grid& grid, double centre, double scale) noexcept {
  node_values values(grid.nodes);
  const double first = (grid.axes[0].first - centre) / scale;
  const double spacing = grid.axes[0].spacing / scale;
  for (int i = 0; i < static_cast<int>(grid.nodes); ++i) values[i] = first + i * spacing;
  return values;
}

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
      for (std::size_t c = 1; c <= dimension_; ++c) {
        std::string numbered(name);
        if (dimension_ > 1) numbered.append("_").append(std::to_string(c));
        names.push_back({std::move(numbered), unit, positive});
      }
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

/// Theta is the mean and the logarithm of the shape, 2 kappa mean / sigma².
class cir_model final : public invariant_model {
public:
  explicit cir_model(std::optional<double> sigma) : sigma_(sigma) {}

  [[nodiscard]] std::size_t parameter_count() const noexcept override { return 2; }
  [[nodiscard]] bool nonnegative() const noexcept override { return true; }

  [[nodiscard]] starting_point start(const sample_spread& samples) const noexcept override {
    return {{samples.mean[0], 2 * std::log(samples.mean[0] / samples.deviation[0])}, {samples.deviation[0], 1}};
  }

  [[nodiscard]] bool log_density(const parameters& theta, const model_grid& grid,
                                 std::span<float> out) const noexcept override {
    if (!(theta[0] > 0)) return false;
    const double shape = std::exp(theta[1]);
    const double half_cell = grid.axes[0].spacing / theta[0] / 2;
    // The node next to zero stands for the part of its cell above zero.
    const node_values ratio = 1 + distances(grid, theta[0], theta[0]);
    const node_values inside = ((ratio + half_cell) / (2 * half_cell)).min(1).max(0);
    const node_values middle = ratio.max(inside * half_cell).max(half_cell * 1e-9);
    const node_values logarithm = (shape - 1) * middle.log() - shape * (middle - 1);
    for (int i = 0; i < inside.size(); ++i) {
      out.data()[i] = inside[i] == 1  ? static_cast<float>(logarithm[i])
                      : inside[i] > 0 ? static_cast<float>(logarithm[i] + std::log(inside[i] / std::min(shape, 1.0)))
                                      : impossible;
    }
    return true;
  }

  [[nodiscard]] std::vector<reported_name> reported() const override {
    std::vector<reported_name> names{{"mean", "X", true}, {"kappa_over_sigma2", "1/X", true}, {"feller", "", true}};
    if (sigma_) names.push_back({"kappa", "1/T", true});
    return names;
  }

  [[nodiscard]] reported_values report(const parameters& theta) const noexcept override {
    const double shape = std::exp(theta[1]);
    const double ratio = shape / (2 * theta[0]);
    return {theta[0], ratio, shape, ratio * std::pow(sigma_.value_or(0), 2)};
  }

private:
  std::optional<double> sigma_;
};

/// Theta is the mean, a scale s, and two numbers with which the squared noise over 2 kappa is
/// s² (1 + linear u + quadratic u²), where u = (X - mean) / s.
class pearson_model final : public invariant_model {
public:
  [[nodiscard]] std::size_t parameter_count() const noexcept override { return 4; }

  [[nodiscard]] starting_point start(const sample_spread& samples) const noexcept override {
    constexpr double mild_tails = 0.05;
    return {{samples.mean[0], samples.deviation[0] * std::sqrt(1 - mild_tails), 0, mild_tails},
            {samples.deviation[0], samples.deviation[0], 1, 1}};
  }

  /// Integrates (log f)' = -(u + D'(u)) / D(u) outwards from the mean, as far as the noise D stays positive.
  /// Unlike the closed form, that is smooth as the tails go from heavy through normal to bounded.
  [[nodiscard]] bool log_density(const parameters& theta, const model_grid& grid,
                                 std::span<float> out) const noexcept override {
    const auto [mean, scale, linear, quadratic, unused] = theta;
    const auto last = static_cast<int>(grid.nodes) - 1;
    const double mean_node = grid.axes[0].node(mean);
    if (!(scale > 0 && quadratic > -0.4 && mean_node > 0 && mean_node < last)) return false;
    const double spacing = grid.axes[0].spacing / scale;
    const node_values between = distances(grid, mean, scale) + spacing / 2;  // node i and the next
    const node_values noise = 1 + between * (linear + quadratic * between);
    const node_values rise = -spacing * (between * (1 + 2 * quadratic) + linear) / noise;
    const auto start = static_cast<int>(mean_node);
    std::ranges::fill(out, impossible);
    double sum = 0;
    out.data()[start] = 0;
    for (int i = start; i < last && noise[i] > 0; ++i) {
      sum += rise[i];
      out.data()[i + 1] = static_cast<float>(sum);
    }
    sum = 0;
    for (int i = start - 1; i >= 0 && noise[i] > 0; --i) {
      sum -= rise[i];
      out.data()[i] = static_cast<float>(sum);
    }
    return true;
  }

  [[nodiscard]] std::vector<reported_name> reported() const override {
    return {{"mean", "X"}, {"p0_over_kappa", "X²", true}, {"p1_over_kappa", "X"}, {"lambda_over_kappa", ""}};
  }

  [[nodiscard]] reported_values report(const parameters& theta) const noexcept override {
    return {theta[0], 2 * theta[1] * theta[1], 2 * theta[1] * theta[2], 2 * theta[3]};
  }
};

}  // namespace

std::unique_ptr<invariant_model> make_ou_model(std::size_t dimension, const known_values& known) {
  return std::make_unique<normal_model>(dimension, false, known);
}

std::unique_ptr<invariant_model> make_linear_model(const known_values& known) {
  return std::make_unique<normal_model>(2, true, known);
}

std::unique_ptr<invariant_model> make_cir_model(const known_values& known) {
  return std::make_unique<cir_model>(known.sigma);
}

std::unique_ptr<invariant_model> make_pearson_model() {
  return std::make_unique<pearson_model>();
}

}  // namespace tickfit
