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
    for (int i = start; i < last && noise[i] > 0; ++i) out.data()[i + 1] = static_cast<float>(sum += rise[i]);
    sum = 0;
    for (int i = start - 1; i >= 0 && noise[i] > 0; --i) out.data()[i] = static_cast<float>(sum -= rise[i]);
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

std::unique_ptr<invariant_model> make_cir_model(const known_values& known) {
  return std::make_unique<cir_model>(known.sigma);
}

std::unique_ptr<invariant_model> make_pearson_model() {
  return std::make_unique<pearson_model>();
}

}  // namespace tickfit
