#include "fractional/drift_lattice.hpp"
#include "tests/support/drifts.hpp"
#include "tests/support/streaming.hpp"
#include "tickfit/simulate/diffusions.hpp"

#include <future>

namespace tickfit::testing {
namespace {

TEST_CASE("a path of a linear drift has the variance of the fOU process") {
  plain_drift drift(1, linear_drift);
  drift.set_parameters({2});
  const double hurst = 0.3;
  const std::vector<double> path = drift_path(drift, {hurst, {3}}, 0.1, 16'000, 1)[0];
  double mean_square = 0;
  for (const double value : path) mean_square += value * value / static_cast<double>(path.size());
  CHECK(mean_square == near(9 * std::tgamma(2 * hurst + 1) / (2 * std::pow(2, 2 * hurst)), 0.06));
}

TEST_CASE("a drift has a stationary law only if it pulls back from both sides") {
  const auto settles = [](plain_drift::rule rule) {
    return has_stationary_law({std::make_shared<plain_drift>(1, rule), {{0.25, 4}}}, 1);
  };
  using point = const drift_point&;
  CHECK(settles(cosine_drift));
  CHECK(settles([](point x, point theta) { return drift_point{theta[0] * std::pow(1e4 - x[0], 3)}; }));
  CHECK_FALSE(settles([](point x, point theta) { return drift_point{theta[0] * x[0]}; }));
  CHECK_FALSE(settles([](point, point theta) { return drift_point{theta[0]}; }));
  CHECK_FALSE(settles([](point x, point theta) { return drift_point{-1 - std::cos(theta[0] * x[0])}; }));
}

TEST_CASE("the lattice finds the minimum of a tilted bowl between its nodes, and knows an edge") {
  const parameter_lattice lattice(std::array<parameter_range, 2>{{{0, 15}, {-15, 15}}});
  const auto minimum_at = [&](double a, double b) {
    parameter_lattice::surface values{};
    for (std::size_t node = 0; node < lattice.size(); ++node) {
      const auto [x, y] = lattice.theta(lattice.place_of(node));
      values[node] = std::pow(x - a, 2) + (x - a) * (y - b) / 2 + std::pow(y - b, 2) / 4;
    }
    return lattice.minimise(values);
  };
  const auto inside = minimum_at(4.3, -2.6);
  CHECK(lattice.theta(inside.place)[0] == near(4.3, 1e-9));
  CHECK(lattice.theta(inside.place)[1] == near(-2.6, 1e-9));
  CHECK_FALSE(inside.on_edge[0]);
  CHECK(minimum_at(17, 0).on_edge[0]);
}

TEST_CASE("drift recovers the fOU rate and its information, and says when the law is not the model's") {
  const window_options window{.window = 4000, .dt = 0.05};
  windowed<drift_estimator> estimator(
      window,
      drift_options{std::make_shared<plain_drift>(1, linear_drift), {{0.25, 4}}, {}, 0.4, 1, drift_method::distance});
  const auto solve = [&](const fou_parameters& truth, std::uint64_t seed, double rounding = 0) {
    std::vector<double> path = fou_path(truth, window.dt, window.window, seed);
    for (double& value : path) value = rounding > 0 ? std::round(value / rounding) * rounding : value;
    estimator.assign(path);
    return estimator.solve();
  };
  score theta{1};
  for (std::uint64_t seed = 0; seed < 12; ++seed) theta.add(solve({0.4, 1}, seed).theta[0]);
  CHECK(theta.mean() == near(1, 0.08));
  CHECK(theta.covered >= 10);

  const drift_estimate found = solve({0.4, 1}, 1);
  CHECK(value_of(found.information[0]) == near(1 / (2 * value_of(found.theta[0])), 0.06));
  CHECK(value_of(found.cramer_rao[0]) == near(std::sqrt(2 * value_of(found.theta[0]) / 200), 0.04));
  CHECK_FALSE(found.flags.has(flag::misfit));
  CHECK(solve({0.4, 1, 0.5}, 1).flags.has(flag::misfit));
  CHECK(solve({0.4, 1, 0, 0.4}, 1).flags.has(flag::at_bound));
  CHECK(solve({0.4, 1, 100}, 1).status == status::outside_domain);
  CHECK(solve({0.4, 1}, 1, 4).status == status::unresolved);
  CHECK(value_of(solve({0.4, 1}, 1).theta[0]) == value_of(found.theta[0]));  // no solve in between left a trace
}

TEST_CASE("estimated inputs are not lowered by the drift's own pull") {
  const window_options window{.window = 4096, .dt = 0.05};
  sample_ring ring(window.window, 1);
  drift_inputs inputs(window, std::nullopt, std::nullopt);
  score hurst{0.7};
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    static_cast<void>(ring.append(fou_path({0.7, 2}, window.dt, window.window, seed)));
    inputs.rebuild(ring);
    hurst.add(quantity{inputs.held().value_or(drift_input_values{}).noise.hurst});
  }
  CHECK(hurst.mean() == near(0.7, 0.03));
}

TEST_CASE("estimators that share a store simulate once, on any thread, and give the bits of one alone") {
  const window_options window{.window = 1000, .dt = 0.05};
  const auto solve = [&](const std::shared_ptr<drift_store>& store, plain_drift::rule rule) {
    drift_options options{std::make_shared<plain_drift>(1, rule), {{0.25, 4}}, {}, 0.4, 1, drift_method::distance};
    options.tables = store;
    options.drift_name = "linear";
    windowed<drift_estimator> estimator(window, options);
    estimator.assign(fou_path({0.4, 1}, window.dt, window.window, 1));
    const quantity theta = estimator.solve().theta[0].value_or(quantity{});
    return std::pair{theta.value, theta.se};
  };
  const auto alone = solve(nullptr, linear_drift);
  CHECK(alone.first == near(1, 0.5));
  const std::shared_ptr<drift_store> store = make_drift_store();
  auto other = std::async(std::launch::async, solve, store, linear_drift);
  CHECK(solve(store, linear_drift) == alone);
  CHECK(other.get() == alone);
  // Another drift under that name is never run, so it gets the same answer.
  CHECK(solve(store, cosine_drift) == alone);
}

}  // namespace
}  // namespace tickfit::testing
