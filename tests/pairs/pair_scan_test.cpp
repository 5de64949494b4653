#include "tests/support/paths.hpp"
#include "tickfit/pairs/frozen_pair.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace tickfit::testing {
namespace {

/// Residuals, and then their regression, by plain least squares.
double direct_engle_granger(std::span<const double> leg, std::span<const double> other, Eigen::Index lags) {
  const auto n = static_cast<Eigen::Index>(leg.size());
  const Eigen::VectorXd y = Eigen::ArrayXd::Map(leg.data(), n) - Eigen::ArrayXd::Map(leg.data(), n).mean();
  const Eigen::VectorXd x = Eigen::ArrayXd::Map(other.data(), n) - Eigen::ArrayXd::Map(other.data(), n).mean();
  const Eigen::VectorXd residual = y - x * (x.dot(y) / x.squaredNorm());
  const Eigen::VectorXd steps = residual.tail(n - 1) - residual.head(n - 1);
  const Eigen::Index rows = n - 1 - lags;
  Eigen::MatrixXd regressors(rows, lags + 1);
  regressors.col(0) = residual.segment(lags, rows);
  for (Eigen::Index lag = 1; lag <= lags; ++lag) regressors.col(lag) = steps.segment(lags - lag, rows);
  const Eigen::LLT<Eigen::MatrixXd> products(regressors.transpose().lazyProduct(regressors));
  const Eigen::VectorXd fit = products.solve(regressors.transpose().lazyProduct(steps.tail(rows)));
  const double squares = (steps.tail(rows) - regressors.lazyProduct(fit)).squaredNorm();
  const Eigen::VectorXd first = Eigen::VectorXd::Unit(lags + 1, 0);
  return fit[0] / std::sqrt(squares / static_cast<double>(rows - lags - 1) * products.solve(first).eval()[0]);
}

universe universe_of_walks(std::size_t series, std::size_t rows) {
  universe made;
  made.columns.resize(series);
  for (std::uint32_t seed = 0; universe::column & each : made.columns) each.values = ou_samples(rows, 0, ++seed);
  return made;
}

TEST_CASE("the first stage equals plain least squares in both orders, in every block and from a late listing on") {
  constexpr std::size_t rows = 300;
  universe prices = universe_of_walks(280, rows);
  const auto start = [](std::size_t column) { return column % 50 == 7 ? 20 + column % 3 : 10; };
  for (std::size_t column = 7; column < 280; column += 50) prices.columns[column].values[start(column) - 1] = NAN;
  for (const std::size_t lags : {0UL, 1UL, 4UL, 12UL}) {
    const pair_scan scan(prices, {10, rows}, {.lags = lags});
    CHECK(scan.tested() == 280 * 279 / 2);
    CHECK(scan.late() == 6);
    for (const scanned_pair& pair : scan.at_random(150, lags)) {
      const row_range own{std::max(start(pair.legs.a), start(pair.legs.b)), rows};
      const std::span<const double> a = prices.columns[pair.legs.a].in(own);
      const std::span<const double> b = prices.columns[pair.legs.b].in(own);
      CHECK(pair.n == own.size());
      CHECK(std::abs(pair.t_ab - direct_engle_granger(a, b, static_cast<Eigen::Index>(lags))) < 1e-8);
      CHECK(std::abs(pair.t_ba - direct_engle_granger(b, a, static_cast<Eigen::Index>(lags))) < 1e-8);
    }
  }
}

TEST_CASE("the first stage's p-values are those of statsmodels, on both sides of where its formula changes") {
  CHECK(std::abs(engle_granger_p_value(-3.6981160763300487) - 0.01842783540953799) < 1e-12);
  CHECK(std::abs(engle_granger_p_value(-2.0551361096271843) - 0.4998251054312937) < 1e-12);
  CHECK(std::abs(engle_granger_p_value(-0.7324859593134676) - 0.9430169401089515) < 1e-12);
}

TEST_CASE("a scan leaves out constant, proportional and short series, and its best few are the first of all") {
  universe prices = universe_of_walks(20, 400);
  prices.columns[0].values.assign(400, 0.1);
  std::ranges::transform(prices.columns[1].values, prices.columns[2].values.begin(), [](double x) { return 3 * x; });
  prices.columns[3].values[200] = NAN;
  pair_scan few(prices, {0, 400}, {});
  CHECK(few.tested() == 18 * 17 / 2 - 1);
  CHECK(few.left_out().size() == 1);
  const std::vector<scanned_pair> all = pair_scan(prices, {0, 400}, {}).best(SIZE_MAX);
  CHECK(std::ranges::is_sorted(all, {}, &scanned_pair::p_value));
  CHECK(std::ranges::equal(few.best(9), std::span(all).first(9), {}, &scanned_pair::t_ab, &scanned_pair::t_ab));
}

TEST_CASE("a frozen pair trades at the sample after each signal, waits out a hole, and pays for each position") {
  universe prices;
  prices.columns = {{{10, 7, 9, 13, NAN, 12, 7, 8}, {}}, {std::vector<double>(8, 5), {}}};
  scanned_pair pair;
  pair.legs = {0, 1};
  pair.hedge = 2;
  pair.deviation = std::sqrt(0.5);
  const followed_pair result = follow_pair(prices, pair, {1, 8}, {.cost = 1});
  CHECK(std::abs(result.entry_high.value_or(0) - 1.034877) < 1e-6);  // Bertram's, for kappa, sigma and cost of 1
  // It buys at -1, turns short at 2, and closes at -2.
  CHECK(result.trades == 2);
  CHECK(std::abs(result.net_return - (3 + 4 - 2) / 20.0) < 1e-12);
}

}  // namespace
}  // namespace tickfit::testing
