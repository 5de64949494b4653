#include "tests/support/drifts.hpp"
#include "tests/support/streaming.hpp"
#include "tickfit/numeric/fractional_noise.hpp"
#include "tickfit/simulate/diffusions.hpp"

#include <numeric>
#include <random>

namespace tickfit::testing {
namespace {

drift_estimate by_likelihood(const std::vector<double>& path, std::optional<double> hurst,
                             plain_drift::rule rule = linear_drift, parameter_range range = {0.0001, 2}) {
  windowed<drift_estimator> estimator({.window = path.size()},
                                      drift_options{std::make_shared<plain_drift>(1, rule), {range}, {}, hurst});
  estimator.assign(path);
  return estimator.solve();
}

TEST_CASE("the drift's likelihood finds a fast rate, where Euler's step reads a fifth low") {
  const drift_estimate found = by_likelihood(fou_path({0.5, 0.5, 0, 1}, 1, 20'000, 1), 0.5);
  CHECK(value_of(found.theta[0]) == near(0.5, 0.08));
  CHECK(value_of(found.sigma[0]) == near(1, 0.05));
}

TEST_CASE("the drift's likelihood finds H too, and holds up under bounce and bad prints") {
  std::vector<double> path = fou_path({0.7, 0.05, 0, 1}, 1, 16'000, 2);
  const drift_estimate clean = by_likelihood(path, std::nullopt);
  CHECK(covers(clean.theta[0], 0.05));
  CHECK(value_of(clean.hurst) == near(0.7, 0.05));
  CHECK(value_of(clean.information[0]) == near(1 / (2 * value_of(clean.theta[0])), 0.15));

  const double before = value_of(by_likelihood(path, 0.7).theta[0]);
  std::mt19937_64 random(path.size());
  for (double& value : path) value += (random() % 2 == 0 ? 1 : -1) + (random() % 200 == 0 ? 50 : 0);
  CHECK(value_of(by_likelihood(path, 0.7).theta[0]) == near(before, 0.1));
}

TEST_CASE("the drift's likelihood takes no step over a break") {
  constexpr std::size_t stretch = 40;
  windowed<drift_estimator> estimator(
      {.window = 400 * stretch, .bars = true},
      drift_options{std::make_shared<plain_drift>(1, linear_drift), {{0.01, 1}}, {}, 0.5, 1});
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const std::vector<double> path = fou_path({0.5, 0.1, 0, 1}, 1, stretch, seed);
    for (std::size_t i = 0; i < stretch; ++i) estimator.push(std::span{path}.subspan(i, 1), {.after_break = i == 0});
  }
  CHECK(value_of(estimator.solve().theta[0]) == near(0.1, 0.1));  // the leaps would add a quarter
}

TEST_CASE("the drift's likelihood gives no confident number where the model fails") {
  std::vector<double> walk = fractional_noise(0.5, 4000, 3);
  std::partial_sum(walk.begin(), walk.end(), walk.begin());
  const drift_estimate wandering = by_likelihood(walk, 0.5);
  CHECK(wandering.flags.has(flag::short_window));
  CHECK_FALSE(wandering.theta[0].value_or(quantity{}).low);

  CHECK(by_likelihood(fou_path({0.5, 0.1, 2, 1}, 1, 4000, 4), 0.5).flags.has(flag::misfit));
  CHECK(by_likelihood(fou_path({0.5, 0.1, 100, 1}, 1, 4000, 4), 0.5, linear_drift, {0.05, 1}).status ==
        status::outside_domain);
}

}  // namespace
}  // namespace tickfit::testing
