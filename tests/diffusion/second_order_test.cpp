#include "tests/support/streaming.hpp"
#include "tickfit/density/pair_density.hpp"
#include "tickfit/diffusion/ou.hpp"
#include "tickfit/simulate/diffusions.hpp"

#include <numeric>

namespace tickfit::testing {
namespace {

constexpr double step_length = 0.001;

std::vector<double> velocities(const pearson_parameters& model, std::size_t count, std::uint64_t seed) {
  pearson_path path(model, step_length, seed);
  std::vector<double> samples(count);
  for (double& sample : samples) {
    const double before = path.integral();
    path.next();
    sample = (path.integral() - before) / step_length;
  }
  return samples;
}

/// The slope of the drift curve, and the squared diffusion curve at 0, as shares of the truth.
std::pair<double, double> curve_shares(std::span<const double> samples, bool averaged) {
  windowed<transition_estimator> made({.window = samples.size(), .dt = step_length, .averaged = averaged});
  made.append(samples);
  const coefficient_curves curves = made.estimator().coefficients(made.ring()).value_or(coefficient_curves{});
  const auto points = std::span{curves.points}.first(curves.size);
  double moment = 0;
  double spread = 0;
  for (const auto& point : points) {
    const double weight = std::pow(point.drift.se.value_or(0), -2);
    moment += weight * point.level * point.drift.value;
    spread += weight * point.level * point.level;
  }
  const auto middle = std::ranges::min_element(points, {}, [](const auto& point) { return std::abs(point.level); });
  return {moment / spread / -10, std::pow(middle->diffusion.value, 2) / 0.1025};
}

TEST_CASE("the curves of an integrated diffusion are the hidden process's, where the naive ones read two thirds") {
  std::array<double, 4> shares{};
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const std::vector<double> samples = velocities({}, 200'000, seed);
    for (const std::size_t naive : {0U, 1U}) {
      const auto [drift, diffusion] = curve_shares(samples, naive == 0);
      shares[2 * naive] += drift / 5;
      shares[2 * naive + 1] += diffusion / 5;
    }
  }
  CHECK((shares[0] == near(1, 0.05) && shares[1] == near(1, 0.05)));
  CHECK((shares[2] == near(0.66, 0.05) && shares[3] == near(0.66, 0.05)));
}

TEST_CASE("so are the forecast and the OU fit") {
  const std::vector<double> samples = velocities({.kappa = 50, .alpha = 2, .lambda = 0}, 100'000, 1);
  const window_options options{.window = samples.size(), .dt = step_length, .bars = true, .averaged = true};
  windowed<ou_estimator> ou(options);
  ou.append(samples);
  CHECK(covers(ou.solve().kappa, 50));
  CHECK(value_of(ou.solve().sigma) == near(2, 0.01));
  CHECK(value_of(ou.solve().realized_vol) == near(2, 0.03));
  windowed<transition_estimator> transition(options, transition_options{.scaled = false});
  transition.append(samples);
  CHECK(value_of(transition.solve().q95) - value_of(transition.solve().q05) ==
        near(2 * 1.645 * 2 * std::sqrt(step_length), 0.05));
}

TEST_CASE("the paper's estimator equals its double sum within 1% of the peak") {
  for (const std::size_t count : {1000U, 200'000U}) {
    const std::vector<double> samples = velocities({}, count, 2);
    const auto n = static_cast<double>(count);
    const double mean = std::reduce(samples.begin(), samples.end()) / n;
    const double deviation =
        std::sqrt(std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0) / n - mean * mean);
    const double bandwidth = 1.06 * deviation * std::pow(n, -1.0 / 6);
    windowed<pair_density_estimator> made({.window = count});
    made.append(samples);
    for (const double from : {mean - 1.4 * deviation, mean}) {
      const forecast_curve curve = made.estimator().forecast(made.ring(), from).value_or(forecast_curve{});
      std::array<double, forecast_curve::nodes> exact{};
      double total = 0;
      for (std::size_t i = 1; i < count; ++i) {
        const double weight = normal_density((samples[i - 1] - from) / bandwidth);
        total += weight;
        for (std::size_t node = 0; node < exact.size() && weight > 1e-7; ++node) {
          exact[node] += weight *
                         normal_density((curve.axis.value(static_cast<double>(node)) - samples[i]) / bandwidth) /
                         bandwidth;
        }
      }
      double worst = 0;
      for (std::size_t node = 0; node < exact.size(); ++node)
        worst = std::max(worst, std::abs(curve.density[node] * total - exact[node]));
      CHECK(worst / std::ranges::max(exact) < 0.01);
    }
  }
}

}  // namespace
}  // namespace tickfit::testing
