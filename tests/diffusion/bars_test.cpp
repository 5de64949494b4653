#include "tests/support/paths.hpp"
#include "tickfit/diffusion/ou.hpp"
#include "tickfit/window/windowed.hpp"

#include <numeric>

namespace tickfit::testing {
namespace {

/// With a `session`, a night comes after every so many bars.
ou_estimate fitted_bars(const std::vector<double>& bars, std::size_t window, std::size_t session = 0) {
  windowed<ou_estimator> made({.window = window, .bars = true});
  for (std::size_t i = 0; i < bars.size(); ++i) {
    const bool night = session > 0 && i % session == 0;
    made.push(bars[i], {.after_break = night, .after_night = night});
  }
  return made.solve();
}

TEST_CASE("from 60 bars kappa's interval covers, with no verdict before 250") {
  CHECK(fitted_bars(ou_samples(59, 0.1, 1), 60).status == status::warming);
  CHECK_THROWS_AS(windowed<ou_estimator>({.window = 60}), std::invalid_argument);
  for (const double kappa : {0.002, 0.1}) {
    int covered = 0;
    int verdicts = 0;
    for (std::uint64_t seed = 0; seed < 1000; ++seed) {
      const ou_estimate estimate = fitted_bars(ou_samples(60 + seed % 200, kappa, seed), 60);
      covered += int{covers(estimate.kappa, kappa)};
      verdicts += int{estimate.verdict != verdict::none};
    }
    CHECK((covered >= 920 && covered <= 970));
    CHECK(verdicts == 0);
  }
}

TEST_CASE("on bars the verdict, its p-value, kappa and the half-life agree") {
  int disagreements = 0;
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    const ou_estimate estimate = fitted_bars(ou_samples(600, 0.015, seed), 500);
    const bool reverts = estimate.verdict == verdict::reverting;
    disagreements += int{reverts != (value_of(estimate.p_value) < 0.05) || reverts != estimate.half_life.has_value()};
    if (reverts) CHECK(value_of(estimate.half_life) * value_of(estimate.kappa) == near(std::log(2), 1e-12));
  }
  CHECK(disagreements == 0);
}

TEST_CASE("on bars a change of level, overnight or in a leap, leaves kappa covered") {
  for (const std::size_t session : {0U, 390U}) {
    int covered = 0;
    int flagged = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
      std::vector<double> bars = ou_samples(1300, 0.05, seed);
      for (std::size_t i = 780; i < bars.size(); ++i) bars[i] += 40;
      const ou_estimate estimate = fitted_bars(bars, 1000, session);
      covered += int{covers(estimate.kappa, 0.05)};
      flagged += int{estimate.flags.has(flag::level_change)};
    }
    CHECK(covered >= 184);
    CHECK(flagged >= 190);
  }
}

TEST_CASE("on bars realized_vol is the volatility under fast reversion, and the plain one without any") {
  CHECK(value_of(fitted_bars(ou_samples(20'000, 0.6, 1), 20'000).realized_vol) == near(1, 0.02));
  const std::vector<double> walk = ou_samples(1500, 0, 2);
  double squares = 0;
  for (std::size_t i = 501; i < walk.size(); ++i) squares += std::pow(walk[i] - walk[i - 1], 2);
  CHECK(value_of(fitted_bars(walk, 1000).realized_vol) == near(std::sqrt(squares / 999), 1e-12));
}

TEST_CASE("bad bars that come straight back are left out, and those that stay are flagged") {
  const std::vector<double> clean = ou_samples(1300, 0, 2);
  for (const std::size_t length : {1U, 3U, 5U, 600U}) {
    std::vector<double> bars = clean;
    for (std::size_t i = 700; i < 700 + length; ++i) bars[i] += 1e4;
    const ou_estimate estimate = fitted_bars(bars, 1000);
    const bool came_back = length < 600;
    CHECK(estimate.flags.has(flag::bad_run) == came_back);
    CHECK(estimate.flags.has(flag::few_moves) != came_back);
    CHECK(estimate.verdict == verdict::no_evidence);
    if (came_back)
      CHECK(value_of(estimate.realized_vol) == near(value_of(fitted_bars(clean, 1000).realized_vol), 0.01));
  }
}

TEST_CASE("on bars sigma has an interval only where the steps are normal") {
  std::vector<double> bars = ou_samples(1000, 0.05, 1);
  CHECK(covers(fitted_bars(bars, 1000).sigma, 1));
  for (std::size_t i = 500; i < bars.size(); ++i) bars[i] *= 2;
  for (const auto& each : {bars, ou_samples(1000, 0.05, 1, {.price_step = 0.8})}) {
    const parameter sigma = fitted_bars(each, 1000).sigma;
    CHECK((sigma && !sigma->low));
  }
}

TEST_CASE("window_z is the newest sample's z-score in every state, on ticks and bars") {
  for (const bool bars : {false, true}) {
    for (const std::size_t count : {2U, 9U, 64U, 65U, 100U, 300U, 320U, 364U, 777U}) {
      const std::vector<double> samples = ou_samples(count, 0, 1);
      windowed<ou_estimator> made({.window = 300, .bars = bars});
      made.append(samples);
      const auto window = std::span{samples}.last(std::min<std::size_t>(count, 300));
      const auto n = static_cast<double>(window.size());
      const double mean = std::reduce(window.begin(), window.end()) / n;
      double scatter = 0;
      for (const double each : window) scatter += (each - mean) * (each - mean);
      CHECK(value_of(made.solve().window_z) == near((window.back() - mean) / std::sqrt(scatter / (n - 1)), 1e-9));
    }
  }
}

}  // namespace
}  // namespace tickfit::testing
