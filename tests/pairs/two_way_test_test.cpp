#include "tests/support/paths.hpp"
#include "tickfit/pairs/two_way_test.hpp"
#include "tickfit/window/windowed.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace tickfit::testing {
namespace {

/// The t statistic by plain least squares. `steps[t]` leads to `levels[t]`.
double direct_dickey_fuller(const Eigen::VectorXd& levels, const Eigen::VectorXd& steps, Eigen::Index lags) {
  const Eigen::Index rows = levels.size() - 1 - lags;
  Eigen::MatrixXd regressors(rows, lags + 1);
  regressors.col(0) = levels.segment(lags, rows).array() - levels.mean();
  for (Eigen::Index lag = 1; lag <= lags; ++lag) regressors.col(lag) = steps.segment(lags + 1 - lag, rows);
  const Eigen::LLT<Eigen::MatrixXd> products(regressors.transpose().lazyProduct(regressors));
  const Eigen::VectorXd fit = products.solve(regressors.transpose().lazyProduct(steps.tail(rows)));
  const double variance =
      (steps.tail(rows) - regressors.lazyProduct(fit)).squaredNorm() / static_cast<double>(rows - lags - 1);
  const Eigen::VectorXd first = Eigen::VectorXd::Unit(lags + 1, 0);
  return fit[0] / std::sqrt(variance * products.solve(first).eval()[0]);
}

TEST_CASE("regressions from sliding sums equal direct ones, both ways, across breaks and after a spike has left") {
  for (const Eigen::Index window : {59, 100, 333}) {
    const std::vector<double> walk = ou_samples(1000, 0, 1);
    const std::vector<double> gap = ou_samples(1000, 0.1, 2);
    lagged_sums sums(static_cast<std::size_t>(window), 2);
    Eigen::VectorXd levels(1000);
    Eigen::VectorXd steps(1000);
    for (std::size_t i = 0; i < walk.size(); ++i) {
      const auto at = static_cast<Eigen::Index>(i);
      const leg_values legs{1e4 + 2 * walk[i] + gap[i], i == 999 - static_cast<std::size_t>(window) ? 1e12 : walk[i]};
      sums.push(std::span{legs}.first(2), {.after_break = i % 9 == 0});
      sums.advance();
      levels[at] = legs[0] - 1.5 * legs[1];
      steps[at] = i % 9 == 0 ? 0 : levels[at] - levels[at - 1];
    }
    std::array<lagged_sums::products, 4> totals;
    sums.total(totals);
    const spread_sums spread = sums.spread(totals, {1, -1.5});
    Eigen::VectorXd back_steps = Eigen::VectorXd::Zero(window);
    back_steps.tail(window - 1) = -steps.tail(window - 1).reverse();
    for (const std::size_t lags : {0U, 1U, 5U, 12U}) {
      const auto order = static_cast<Eigen::Index>(lags);
      CHECK(fit_dickey_fuller(spread, lags).t() ==
            near(direct_dickey_fuller(levels.tail(window), steps.tail(window), order), 1e-7));
      CHECK(fit_dickey_fuller(spread, lags, time_direction::backward).t() ==
            near(direct_dickey_fuller(levels.tail(window).reverse(), back_steps, order), 1e-7));
    }
  }
}

/// The first leg is half the sum of the others, which are random walks, plus an OU process.
two_way_estimate tested_basket(std::size_t legs, double kappa, std::uint64_t seed) {
  constexpr std::size_t count = 1000;
  std::vector<std::vector<double>> paths(legs);
  for (std::size_t leg = 0; leg < legs; ++leg) paths[leg] = ou_samples(count, leg == 0 ? kappa : 0, seed * legs + leg);
  windowed<two_way_test> test({.window = count, .bars = true, .dimension = legs});
  for (std::size_t i = 0; i < count; ++i) {
    leg_values sample{paths[0][i]};
    for (std::size_t leg = 1; leg < legs; ++leg) {
      sample[leg] = 2 * paths[leg][i];
      sample[0] += paths[leg][i];
    }
    test.push({sample.data(), legs});
  }
  return test.solve();
}

TEST_CASE("the two-way test finds baskets and their weights, and seldom finds them among random walks") {
  for (const std::size_t legs : {2U, 3U, 8U}) {
    int found = 0;
    int covered = 0;
    int false_verdicts = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      const two_way_estimate basket = tested_basket(legs, 0.15, seed);
      found += int{basket.verdict == verdict::reverting};
      covered += int{std::abs(basket.weights[1] + 0.5) < basket.weight_margins[1]};
      false_verdicts += int{tested_basket(legs, 0, seed).verdict == verdict::reverting};
    }
    CAPTURE(legs);
    CHECK(found >= 90);
    CHECK(covered >= 85);
    CHECK(false_verdicts <= 9);
  }
}

TEST_CASE("the two-way test gives no verdict on legs that are the same, and refuses nine") {
  windowed<two_way_test> test({.window = 300, .bars = true, .dimension = 2});
  for (const double value : ou_samples(300, 0, 1)) test.push(std::array{value, value});
  CHECK(test.solve().status == status::unresolved);
  CHECK_THROWS_AS(two_way_test({.dimension = 9}), std::invalid_argument);
}

TEST_CASE("the quick bound never exceeds the p-value, and clears most random walks") {
  int walks_cleared = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    const double kappa = std::array{0.0, 0.03, 0.3}[seed % 3];
    windowed<two_way_test> test({.window = 400, .bars = true});
    test.append(ou_samples(400 + seed, kappa, seed, {.bounce = seed % 2 == 0 ? 0.0 : 2.0}));
    const double bound = test.estimator().least_p_value(test.ring());
    REQUIRE(bound <= test.solve().p_value.value_or(1));
    walks_cleared += int{kappa == 0 && bound > 0.001};
  }
  CHECK(walks_cleared > 90);
}

}  // namespace
}  // namespace tickfit::testing
