#include "tests/support/drifts.hpp"
#include "tests/support/streaming.hpp"
#include "tickfit/simulate/diffusions.hpp"

namespace tickfit::testing {
namespace {

constexpr window_options compared_window{.window = 8000, .dt = 0.05};

windowed<drift_estimator> compared(drift_method method, plain_drift::rule rule, std::vector<parameter_range> ranges,
                                   std::optional<double> hurst = 0.7) {
  return windowed<drift_estimator>(
      compared_window, drift_options{std::make_shared<plain_drift>(1, rule), std::move(ranges), {}, hurst, 1, method});
}

std::vector<double> compared_path(const fou_parameters& truth, std::uint64_t seed) {
  return fou_path(truth, compared_window.dt, compared_window.window, seed);
}

drift_estimate solve_on(windowed<drift_estimator>& estimator, const std::vector<double>& path) {
  estimator.assign(path);
  return estimator.solve();
}

/// Every other run of `run` samples has its sign changed, which leaves its law as it was.
drift_estimate solve_with_breaks(windowed<drift_estimator>& estimator, const std::vector<double>& path,
                                 std::size_t run) {
  for (std::size_t i = 0; i < path.size(); ++i)
    estimator.push(i / run % 2 == 0 ? path[i] : -path[i], {.after_break = i % run == 0});
  return estimator.solve();
}

TEST_CASE("least squares gives the larger root of the fOU quadratic, and says when it has none") {
  const std::vector<double> path = compared_path({0.7, 1}, 1);
  const double dt = compared_window.dt;
  double square = 0;
  double half_linear = 0;
  double constant = 0;
  for (std::size_t i = 1; i < path.size(); ++i) {
    square += std::pow(dt * path[i - 1], 2);
    half_linear += dt * path[i - 1] * (path[i] - path[i - 1]);
    constant += std::pow(path[i] - path[i - 1], 2) - std::pow(dt, 2 * 0.7);
  }
  const double root = (std::sqrt(half_linear * half_linear - square * constant) - half_linear) / square;
  CHECK(root == near(1.2, 0.25));

  const auto solve_within = [&](parameter_range range) {
    auto estimator = compared(drift_method::least_squares, linear_drift, {range});
    return solve_on(estimator, path);
  };
  const drift_estimate found = solve_within({0.25, 4});
  CHECK(value_of(found.theta[0]) == near(root, 1e-3));
  CHECK_FALSE(found.theta[0].value_or(quantity{}).low);
  CHECK_FALSE(found.flags.has(flag::ambiguous));
  CHECK(value_of(solve_within({-3, 3}).theta[0]) == near(root, 2e-3));
  CHECK(solve_within({-3, 3}).flags.has(flag::ambiguous));
  CHECK(solve_within({2, 4}).flags.has(flag::at_bound));
  CHECK(solve_within({2, 4}).flags.has(flag::misfit));
}

TEST_CASE("least squares takes no H of a half or less") {
  CHECK_THROWS_AS(compared(drift_method::least_squares, linear_drift, {{0.25, 4}}, 0.5), std::invalid_argument);
  auto estimator = compared(drift_method::least_squares, linear_drift, {{0.25, 4}}, std::nullopt);
  const drift_estimate found = solve_on(estimator, compared_path({0.3, 1}, 1));
  CHECK(found.status == status::outside_domain);
  CHECK(value_of(found.hurst) == near(0.3, 0.2));
  CHECK_FALSE(found.theta[0]);
}

TEST_CASE("least squares finds a level beside a rate") {
  const auto rule = [](const drift_point& x, const drift_point& p) { return drift_point{p[0] * (p[1] - x[0])}; };
  auto estimator = compared(drift_method::least_squares, rule, {{0.25, 4}, {98, 103}});
  const drift_estimate found = solve_on(estimator, compared_path({0.7, 1, 100}, 2));
  CHECK(value_of(found.theta[0]) == near(1.2, 0.3));
  CHECK(value_of(found.theta[1]) == near(100, 0.004));
}

TEST_CASE("no step of least squares spans a break") {
  auto estimator = compared(drift_method::least_squares, linear_drift, {{0.25, 4}});
  const std::vector<double> path = compared_path({0.7, 1}, 3);
  const double unbroken = value_of(solve_on(estimator, path).theta[0]);
  CHECK(value_of(solve_with_breaks(estimator, path, 100).theta[0]) == near(unbroken, 0.05));
  CHECK(solve_with_breaks(estimator, path, 1).status == status::unresolved);
}

TEST_CASE("the signature recovers the fOU rate under rough noise, across breaks too") {
  auto estimator = compared(drift_method::signature, linear_drift, {{0.25, 4}}, 0.4);
  for (const double truth : {0.7, 2.0}) {
    score theta{truth};
    for (std::uint64_t seed = 0; seed < 12; ++seed)
      theta.add(solve_on(estimator, compared_path({0.4, truth}, seed)).theta[0]);
    CHECK(theta.mean() == near(truth, 0.12));
  }
  const std::vector<double> path = compared_path({0.4, 2}, 1);
  const drift_estimate found = solve_on(estimator, path);
  CHECK_FALSE(found.flags.has(flag::misfit));
  CHECK(value_of(solve_with_breaks(estimator, path, 100).theta[0]) == near(value_of(found.theta[0]), 0.1));
  CHECK(solve_with_breaks(estimator, path, 20).status == status::unresolved);
  CHECK(solve_on(estimator, compared_path({0.4, 2, 100}, 1)).flags.has(flag::misfit));
  CHECK(solve_on(estimator, compared_path({0.4, 8}, 1)).flags.has(flag::at_bound));
  CHECK(value_of(solve_on(estimator, path).theta[0]) == value_of(found.theta[0]));
}

}  // namespace
}  // namespace tickfit::testing
