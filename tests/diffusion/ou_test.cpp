#include "tests/support/paths.hpp"
#include "tickfit/diffusion/ou.hpp"
#include "tickfit/window/windowed.hpp"

#include <numeric>

namespace tickfit::testing {
namespace {

/// Always streamed, as the engine does it.
ou_estimate fitted(std::span<const double> samples, const window_options& options) {
  windowed<ou_estimator> made(options);
  made.append(samples);
  return made.solve();
}

struct study {
  double kappa = 0;  // means, as a share of the truth
  double kappa_ols = 0;
  double sigma = 0;
  double realized_vol = 0;
  double kappa_coverage = 0;
  double sigma_coverage = 0;  // a sigma with no interval misses nothing
  double mean_coverage = 0;
  double reverting = 0;
};

/// Each run slides on for half a window before it is solved.
study run_study(double kappa, const market_noise& noise, int runs, std::size_t window = 10'000) {
  study total;
  for (int run = 0; run < runs; ++run) {
    const ou_estimate estimate =
        fitted(ou_samples(window * 3 / 2, kappa, static_cast<std::uint64_t>(run), noise), {.window = window});
    const auto add = [runs](double& sum, double value) { sum += value / runs; };
    add(total.reverting, estimate.verdict == verdict::reverting ? 1 : 0);
    if (kappa == 0) continue;
    add(total.kappa, value_of(estimate.kappa) / kappa);
    add(total.kappa_ols, value_of(estimate.kappa_ols) / kappa);
    add(total.sigma, value_of(estimate.sigma));
    add(total.realized_vol, value_of(estimate.realized_vol));
    add(total.kappa_coverage, covers(estimate.kappa, kappa) ? 1 : 0);
    add(total.sigma_coverage, covers(estimate.sigma, 1) || !estimate.sigma.value_or(quantity{}).se ? 1 : 0);
    add(total.mean_coverage, covers(estimate.mean, 0) ? 1 : 0);
  }
  return total;
}

constexpr market_noise bad_prints{.bad_print_share = 0.05, .bad_print_size = 10};
constexpr market_noise bounce{.bounce = 1};

TEST_CASE("kappa and sigma are right, and covered, on clean prices, under bad prints and under bounce" *
          doctest::test_suite("studies")) {
  for (const auto& [noise, least_squares_excess] :
       {std::pair{market_noise{}, 1.03}, {bad_prints, 11.0}, {bounce, 3.08}}) {
    const study result = run_study(0.01, noise, 600);
    CAPTURE(least_squares_excess);
    CHECK(result.kappa == near(1, 0.05));
    CHECK(result.kappa_ols == near(least_squares_excess, 0.05));
    CHECK(result.sigma == near(1, 0.02));
    CHECK(result.realized_vol == near(1, 0.03));
    CHECK(result.kappa_coverage >= 0.92);
    CHECK(result.sigma_coverage >= 0.92);
    CHECK(result.mean_coverage >= 0.92);
  }
}

TEST_CASE("random walks are called reverting in at most 6% of windows" * doctest::test_suite("studies")) {
  for (const market_noise& noise : {market_noise{}, bad_prints, bounce, market_noise{.price_step = 2}}) {
    CHECK(run_study(0, noise, 1000, 3600).reverting <= 0.06);
  }
}

TEST_CASE("a volatile price that drifts down is not called reverting just because its moves shrink") {
  int reverting = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    std::vector<double> prices = ou_samples(1000, 0, seed);
    for (std::size_t i = 0; i < prices.size(); ++i)
      prices[i] = std::exp(0.05 * prices[i] - 0.00125 * static_cast<double>(i));  // a martingale
    reverting += int{fitted(prices, {.window = 1000, .bars = true}).verdict == verdict::reverting};
  }
  CHECK(reverting <= 60);
}

TEST_CASE("a trend or a jump in a random walk leaves zero in kappa's interval") {
  for (const bool jumps : {false, true}) {
    int covered = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
      std::vector<double> prices = ou_samples(1000, 0, seed);
      for (std::size_t i = 0; i < prices.size(); ++i)
        prices[i] += jumps ? (i > 500 ? 300.0 : 0.0) : 0.5 * static_cast<double>(i);
      covered += int{covers(fitted(prices, {.window = 1000}).kappa, 0)};
    }
    CHECK(covered >= 180);
  }
}

TEST_CASE("fast reversion and short windows are estimated without bias") {
  for (const double kappa : {0.05, 0.5}) {
    const study result = run_study(kappa, {}, 400, 1000);
    CHECK(result.kappa == near(1, 0.05));
    CHECK(result.kappa_coverage >= 0.92);
  }
}

TEST_CASE("a slow wave and an exploding series get no half-life and no mean") {
  const std::vector<double> noise = ou_samples(8000, 50, 1);
  std::vector<std::vector<double>> paths;
  for (const double period : {100.0, 500.0, 3000.0, 20'000.0}) {
    for (const double noise_size : {0.0, 0.01}) {
      std::vector<double>& wave = paths.emplace_back();
      for (const double each : noise)
        wave.push_back(std::sin(2 * M_PI * static_cast<double>(wave.size()) / period) + noise_size * each);
    }
  }
  std::normal_distribution<double> step;
  paths.push_back(autoregression(8000, 1.002, 2, [&](double, auto& random) { return step(random); }));
  for (std::size_t path = 0; path < paths.size(); ++path) {
    for (const bool bars : {false, true}) {
      windowed<ou_estimator> made({.window = 3600, .bars = bars});
      made.append(std::span{paths[path]}.first(3600));
      int answers = 0;
      for (std::size_t i = 3600; i < 8000; i += 100) {
        made.append(std::span{paths[path]}.subspan(i, 100));
        const ou_estimate estimate = made.solve();
        answers += int{estimate.half_life || estimate.mean};
      }
      CAPTURE(path);
      CAPTURE(bars);
      CHECK(answers == 0);
    }
  }
}

TEST_CASE("where there is no answer the status says why") {
  CHECK(fitted(ou_samples(249, 0.1, 1), {}).status == status::warming);
  CHECK(fitted(ou_samples(249, 0.1, 1), {}).realized_vol.has_value());
  CHECK(fitted(ou_samples(3600, 50, 1), {}).status == status::too_fast);
  CHECK(fitted(ou_samples(3600, 0.001, 1, {.price_step = 30}), {}).status == status::unresolved);

  std::vector<double> stopped = ou_samples(500, 0.1, 1);
  stopped.resize(500 + 3600, 1.5);
  CHECK(fitted(stopped, {}).status == status::flat);
  CHECK(value_of(fitted(stopped, {}).realized_vol) == 0);
}

TEST_CASE("on bars, realized_vol and kappa_ols equal their formulas, even just after a spike has left") {
  std::vector<double> samples = ou_samples(1777, 0.1, 3);
  for (double& sample : samples) sample += 1e6;
  samples[776] = 1e10;
  const auto window = std::span{samples}.last(1000);
  const double mean = std::accumulate(window.begin(), window.end() - 1, 0.0) / 999;
  double squares = 0;
  double covariance = 0;
  double variance = 0;
  for (std::size_t i = 1; i < window.size(); ++i) {
    squares += std::pow(window[i] - window[i - 1], 2);
    covariance += (window[i - 1] - mean) * (window[i] - mean);
    variance += std::pow(window[i - 1] - mean, 2);
  }
  const ou_estimate estimate = fitted(samples, {.window = 1000, .dt = 0.25, .bars = true});
  const double rate = 0.25 * value_of(estimate.kappa);
  CHECK(value_of(estimate.realized_vol) == near(std::sqrt(squares / 999 / 0.25 * rate / -std::expm1(-rate)), 1e-12));
  CHECK(value_of(estimate.kappa_ols) == near(-std::log(covariance / variance) / 0.25, 1e-8));
}

TEST_CASE("a spike that has left the window leaves the lag tables as if it had never come") {
  const std::vector<double> clean = ou_samples(9000, 0.2, 4);
  std::vector<double> spoiled = clean;
  spoiled[4000] = 1e10;
  windowed<ou_estimator> with({.window = 2000});
  windowed<ou_estimator> without({.window = 2000});
  with.append(spoiled);
  without.append(clean);
  for (std::size_t rung = 0; rung < 4; ++rung) {
    CHECK(with.estimator().tables(with.ring())[rung].cells() ==
          without.estimator().tables(without.ring())[rung].cells());
  }
  CHECK(value_of(with.solve().kappa) == value_of(without.solve().kappa));
  CHECK(value_of(with.solve().realized_vol) == value_of(without.solve().realized_vol));
}

TEST_CASE("the scales follow a change of scale and level") {
  std::vector<double> samples = ou_samples(4000, 0.05, 5);
  for (const double sample : ou_samples(8000, 0.05, 6)) samples.push_back(5000 + 30 * sample);
  const ou_estimate estimate = fitted(samples, {});
  CHECK(value_of(estimate.sigma) == near(30, 0.05));
  CHECK(covers(estimate.mean, 5000));
  CHECK(value_of(estimate.z) == near((samples.back() - value_of(estimate.mean)) *
                                         std::sqrt(2 * value_of(estimate.kappa)) / value_of(estimate.sigma),
                                     1e-9));
}

}  // namespace
}  // namespace tickfit::testing
