#include "tests/support/streaming.hpp"
#include "tickfit/diffusion/cir.hpp"
#include "tickfit/diffusion/linear.hpp"
#include "tickfit/diffusion/ou.hpp"
#include "tickfit/diffusion/pearson.hpp"
#include "tickfit/simulate/diffusions.hpp"

#include <stdexcept>

namespace tickfit::testing {
namespace {

constexpr window_options long_bars{.window = 10'000, .bars = true};

TEST_CASE("cir recovers its parameters, with and without bad prints") {
  const double sigma = std::sqrt(0.05);
  for (const double bad_share : {0.0, 0.01}) {
    std::array<score, 3> scores{{{0.1}, {1}, {sigma}}};
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      const auto estimate = streamed<cir_estimator>(cir_path(0.1, 1, sigma, 1, seed), long_bars,
                                                    {.bad_print_share = bad_share, .bad_print_size = 20 * sigma});
      scores[0].add(estimate.kappa);
      scores[1].add(estimate.mean);
      scores[2].add(estimate.sigma);
    }
    for (const score& each : scores) CHECK((each.mean() == near(each.truth, 0.02) && each.coverage() >= 0.9));
  }
}

TEST_CASE("pearson recovers its parameters in the user's unit of time") {
  constexpr pearson_parameters truth{0.2, 7, 0.5, 0.06, 8};
  std::array<score, 5> scores{{{truth.kappa}, {truth.mean}, {truth.lambda}, {truth.alpha}, {truth.centre}}};
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const auto estimate =
        streamed<pearson_estimator>(pearson_path(truth, 0.25, seed), {.window = 10'000, .dt = 0.25, .bars = true}, {});
    const std::array found{estimate.kappa, estimate.mean, estimate.lambda, estimate.alpha, estimate.centre};
    for (std::size_t k = 0; k < scores.size(); ++k) scores[k].add(found[k]);
  }
  for (const score& each : scores) {
    CAPTURE(each.truth);
    CHECK(each.mean() == near(each.truth, 0.04));
    CHECK(each.coverage() >= 0.9);
  }
}

TEST_CASE("the misfit tells the three models apart") {
  const cir_path roots(0.05, 1, 0.2, 1, 1);
  CHECK(3 * value_of(streamed<cir_estimator>(roots, long_bars, {}).misfit) <
        value_of(streamed<ou_estimator>(roots, long_bars, {}).misfit));
  const pearson_path valley({0.05, 50, 0.1, 0.04, 50}, 1, 1);
  CHECK(3 * value_of(streamed<pearson_estimator>(valley, long_bars, {}).misfit) <
        value_of(streamed<cir_estimator>(valley, long_bars, {}).misfit));
}

TEST_CASE("a series outside a model's domain says so") {
  CHECK(streamed<cir_estimator>(ou_path({0.05, 5, 1}, 1, 1), long_bars, {}).status == status::outside_domain);
  CHECK(streamed<cir_estimator>(ou_path({0.05, 50, 1}, 1, 1), long_bars, {}).status == status::ok);
  std::normal_distribution<double> shock;
  windowed<pearson_estimator> explosive(long_bars);
  explosive.append(autoregression(
      10'000, 0.995, 1, [&](double x, auto& random) { return std::sqrt(0.01 + 0.05 * x * x) * shock(random); }));
  CHECK(explosive.solve().status == status::outside_domain);
}

TEST_CASE(
    "linear recovers a drift that is not symmetric, its noise, mean and fastest combination, through bad prints") {
  // Its left eigenvectors are (1, -0.5) at the rate 0.2, and (0, 1) at 0.04.
  const std::array drift{-0.2, 0.08, 0.0, -0.04};
  const std::array intercept{0.2 * 10 - 0.08 * 30, 0.04 * 30};
  std::array<score, 7> scores{{{-0.2}, {0.08}, {-0.04}, {4}, {10}, {0.2}, {-0.5}}};
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const auto estimate = streamed<linear_estimator>(linear_path(intercept, drift, 2, 0.5, seed),
                                                     {.window = 10'000, .dt = 0.5, .dimension = 2},
                                                     {.bad_print_share = 0.02, .bad_print_size = 20});
    const std::array found{estimate.drift[0][0], estimate.drift[0][1], estimate.drift[1][1], estimate.noise[0][0],
                           estimate.mean[0],     estimate.kappa,       estimate.weights[1]};
    for (std::size_t k = 0; k < scores.size(); ++k) scores[k].add(found[k]);
  }
  for (const score& each : scores) {
    CAPTURE(each.truth);
    CHECK(each.mean() == near(each.truth, 0.04));
    CHECK(each.coverage() >= 0.9);
  }
}

TEST_CASE("linear finds a spiralling drift, and gives its weights no interval") {
  const linear_path path(std::array{0.0, 0.0}, std::array{-0.1, 0.3, -0.3, -0.1}, 1, 1, 1);
  const auto estimate = streamed<linear_estimator>(path, {.window = 50'000, .dimension = 2}, {});
  CHECK(value_of(estimate.drift[0][1]) == near(0.3, 0.03));
  CHECK(value_of(estimate.noise[1][1]) == near(1, 0.03));
  CHECK(value_of(estimate.kappa) == near(0.1, 0.06));
  CHECK(estimate.flags.has(flag::modes_overlap));
}

TEST_CASE("linear calls independent random walks reverting at most 6% of the time") {
  struct walks {
    std::array<ou_path, 3> paths;
    std::array<double, 3> values{};
    std::span<const double> next() {
      std::ranges::transform(paths, values.begin(), &ou_path::next);
      return values;
    }
  };
  int reverting = 0;
  for (std::uint64_t seed = 0; seed < 900; seed += 3) {
    const walks three{
        {ou_path({0, 0, 1}, 1, seed), ou_path({0, 0, 1e4}, 1, seed + 1), ou_path({0, 1e6, 1}, 1, seed + 2)}};
    const auto estimate = streamed<linear_estimator>(three, {.window = 1000, .dimension = 3}, {.bounce = 0.5});
    REQUIRE(estimate.status == status::ok);
    reverting += int{estimate.half_life.has_value()};
  }
  CHECK(reverting <= 18);
  CHECK_THROWS_AS(linear_estimator({.dimension = 9}), std::invalid_argument);
}

TEST_CASE("a path with no stationary law is refused") {
  CHECK_THROWS_AS(linear_path(std::array{0.0}, std::array{0.1}, 1, 1, 1), std::invalid_argument);
  CHECK_THROWS_AS(pearson_path({.kappa = 1, .lambda = 2}, 1, 1), std::invalid_argument);
  CHECK_THROWS_AS(cir_path(1, -1, 1, 1, 1), std::invalid_argument);
}

}  // namespace
}  // namespace tickfit::testing
