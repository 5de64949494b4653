#include "tests/support/paths.hpp"
#include "tickfit/density/density.hpp"
#include "tickfit/window/windowed.hpp"

#include <numeric>
#include <stdexcept>

namespace tickfit::testing {
namespace {

using density = windowed<density_estimator>;

density fed(std::span<const double> samples, std::size_t window, const density_options& options = {}) {
  density made({.window = window}, options);
  made.append(samples);
  return made;
}

density_curve curve_of(density& made) {
  return made.estimator().curve(made.ring()).value_or(density_curve{});
}

/// The largest error against the sum over the samples that are not overflow, as a share of the peak.
double error_against_exact_sum(density& made, std::span<const double> samples) {
  const density_curve curve = curve_of(made);
  const axis grid = made.estimator().grid().axis(0);
  double peak = 0;
  double worst = 0;
  for (std::size_t node = 0; node < curve.size; ++node) {
    double exact = 0;
    for (const double sample : samples) {
      const double on_grid =
          std::clamp(std::min(grid.node(sample), density_estimator::nodes - 1 - grid.node(sample)), 0.0, 1.0);
      exact += on_grid * normal_density((curve.axis.value(static_cast<double>(node)) - sample) / curve.bandwidth);
    }
    exact /= curve.bandwidth * static_cast<double>(samples.size());
    peak = std::max(peak, exact);
    worst = std::max(worst, std::abs(curve.density(node) - exact));
  }
  return worst / peak;
}

std::vector<double> two_modes(std::size_t count) {
  std::normal_distribution<double> normal(0, 0.5);
  return autoregression(count, 0, 5,
                        [&](double, auto& random) { return normal(random) + (random() % 2 == 0 ? 2 : -2); });
}

TEST_CASE("the density is within 1e-3 of the peak of the exact sum") {
  std::student_t_distribution<double> fat(3);
  const std::vector<std::vector<double>> inputs{
      ou_samples(9000, 5, 1),
      ou_samples(9000, 0.01, 2),
      ou_samples(9000, 0, 3),
      two_modes(9000),
      autoregression(9000, 0, 4, [&](double, auto& random) { return fat(random); }),
      ou_samples(9000, 0.05, 6, {.price_step = 1})};
  for (const auto& samples : inputs) {
    for (const bandwidth_rule rule : {bandwidth_rule::silverman, bandwidth_rule::sheather_jones}) {
      density made = fed(samples, 3600, {.rule = rule});
      CHECK(error_against_exact_sum(made, std::span{samples}.last(3600)) < 1e-3);
    }
  }
}

TEST_CASE("the cells always equal a fresh binning of the window, so a spike leaves no trace") {
  std::vector<double> samples = ou_samples(20'000, 0, 7);
  samples[700] = 1e10;
  density made({.window = 500});
  for (std::size_t i = 0; i < samples.size(); ++i) {
    made.push(samples[i]);
    if (i % 97 != 0 || i < 500) continue;
    binned_grid<1, density_estimator::nodes> fresh(500);
    fresh.reset({made.estimator().grid().axis(0)});
    for (std::size_t j = i - 498; j <= i; ++j) {  // the oldest sample is added when the cells are read
      std::array<std::int32_t, whole_vectors(1)> place{};
      fresh.locate(0, &samples[j], 1, place.data());
      fresh.add({place.data()}, 1, [](std::size_t) { return 1; });
    }
    REQUIRE(fresh.cells() == made.estimator().grid().cells());
  }
}

TEST_CASE("quantiles, percentile and bandwidth match the normal law") {
  std::vector<double> samples = ou_samples(200'000, 50, 8);  // independent, of deviation 0.1
  samples.push_back(0.1);
  density made({.window = samples.size()});
  made.assign(samples);
  const density_estimate estimate = made.solve();
  CHECK(value_of(estimate.q01) == near(-0.2326, 0.015));
  CHECK(value_of(estimate.q95) == near(0.1645, 0.015));
  CHECK(covers(estimate.q50, 0));
  CHECK(value_of(estimate.percentile) == near(84.1, 0.005));
  CHECK(value_of(estimate.bandwidth) == near(0.9 * 0.1 * std::pow(200'000, -0.2), 0.02));
}

TEST_CASE("persistence widens Silverman's bandwidth, and Sheather-Jones narrows it on two modes") {
  const double effective = 100'000 * (1 - std::exp(-0.01)) / (1 + std::exp(-0.01));
  CHECK(value_of(fed(ou_samples(150'000, 0.01, 9), 100'000).solve().bandwidth) ==
        near(0.9 * std::sqrt(50) * std::pow(effective, -0.2), 0.1));
  // The best bandwidth for this mixture, from its second derivative.
  const double best = 0.5 * std::pow(8.0 / (3 * 10'000), 0.2);
  CHECK(value_of(fed(two_modes(10'000), 10'000, {.rule = bandwidth_rule::sheather_jones}).solve().bandwidth) ==
        near(best, 0.15));
}

TEST_CASE("the median's interval covers it on a persistent series") {
  int covered = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed)
    covered += int{covers(fed(ou_samples(3600, 0.02, seed), 3600).solve().q50, 0)};
  CHECK(covered >= 184);
}

TEST_CASE("quantiles are the samples' own, and never beyond them all") {
  for (const double price_step : {0.0, 5.0, 40.0}) {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      std::vector<double> samples = ou_samples(3600, 0, seed, {.price_step = price_step});
      const density_estimate estimate = fed(samples, 3600).solve();
      if (!estimate.q01 || !estimate.q99) continue;
      std::ranges::sort(samples);
      CHECK(value_of(estimate.q01) >= samples.front());
      CHECK(value_of(estimate.q99) <= samples.back());
      const double resolution = 0.01 * (samples.back() - samples.front()) + price_step / 2;
      CHECK(value_of(estimate.q05) > samples[179] - resolution);
      CHECK(value_of(estimate.q05) < samples[180] + resolution);
    }
  }
}

TEST_CASE("the outer intervals cover the quantiles of the price beneath the bounce") {
  for (const double kappa : {0.01, 0.05}) {
    int covered = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      const density_estimate estimate = fed(ou_samples(3600, kappa, seed, {.bounce = 3}), 3600).solve();
      const double deviation = 1 / std::sqrt(2 * kappa);
      covered += int{covers(estimate.q01, -2.326 * deviation) && covers(estimate.q95, 1.645 * deviation)};
    }
    CHECK(covered >= 90);
  }
}

TEST_CASE("the outer intervals cover under stochastic volatility") {
  constexpr double kappa = 0.0023;  // of log volatility, whose deviation is 0.5
  const auto prices = [](std::size_t count, std::uint64_t seed) {
    const std::vector<double> factor = ou_samples(count, kappa, seed + 1000);
    std::normal_distribution<double> normal;
    std::size_t i = 0;
    return autoregression(count, 0.95, seed, [&](double, auto& random) {
      return std::exp(0.5 * std::sqrt(2 * kappa) * factor[i++]) * normal(random);
    });
  };
  std::vector<double> long_run = prices(1'000'000, 500);
  std::ranges::nth_element(long_run, long_run.begin() + 10'000);
  int covered = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed)
    covered += int{covers(fed(prices(3600, seed), 3600).solve().q01, long_run[10'000])};
  CHECK(covered >= 88);
}

TEST_CASE("with stale legs only the median has an interval") {
  density made({.window = 1000});
  for (const double sample : ou_samples(1000, 0.05, 1)) made.push(sample, {.partial = made.ring().head() % 3 == 0});
  const density_estimate estimate = made.solve();
  CHECK(estimate.flags.has(flag::noisy));
  CHECK(covers(estimate.q50, value_of(estimate.q50)));
  CHECK(!estimate.q95.value_or(quantity{.low = 0}).low);
}

TEST_CASE("a window of one value is flat, with no spike of density") {
  density made = fed(ou_samples(500, 0.1, 1), 300);
  made.append(std::vector<double>(300, 2.5));
  CHECK(made.solve().status == status::flat);
  CHECK(curve_of(made).size == 0);
}

TEST_CASE("when nine steps in ten are zero the bandwidth is floored by the price step") {
  std::vector<double> samples(2000, 100);
  for (std::size_t i = 0; i < samples.size(); i += 20) samples[i] = 100.25;
  CHECK(value_of(fed(samples, 1000).solve().bandwidth) == near(0.6 * 0.25, 1e-6));
}

TEST_CASE("few distinct values, or any fixed bandwidth, give a density of mass one that is never negative") {
  std::vector<double> two_values(1000, 1);
  for (std::size_t i = 0; i < two_values.size(); ++i) two_values[i] += static_cast<double>(i / 90 % 2);
  for (const auto& samples : {two_values, ou_samples(1000, 0.1, 2)}) {
    for (const double bandwidth : {0.0, 1e-9, 3.0, 1e9}) {
      density made = fed(samples, 1000, {bandwidth > 0 ? bandwidth_rule::fixed : bandwidth_rule::silverman, bandwidth});
      const density_curve curve = curve_of(made);
      CHECK(std::ranges::min(curve.masses) >= 0);
      CHECK(std::accumulate(curve.masses.begin(), curve.masses.end(), curve.below + curve.above) == near(1, 1e-5));
    }
  }
  CHECK_THROWS_AS(density({}, density_options{bandwidth_rule::fixed, 0}), std::invalid_argument);
}

TEST_CASE("the grid follows a trend") {
  std::vector<double> samples = ou_samples(10'000, 0.5, 3);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = 100 + 0.1 * samples[i] + 0.003 * static_cast<double>(i);
  const density_estimate estimate = fed(samples, 1000).solve();
  CHECK(value_of(estimate.q50) == near(128.5, 0.001));
  CHECK(value_of(estimate.overflow) == 0);
}

TEST_CASE("one wild print counts as overflow and costs no resolution") {
  const std::vector<double> clean = ou_samples(2000, 0.1, 4);
  for (std::size_t place = 1500; place < 1520; ++place) {
    std::vector<double> spoiled = clean;
    spoiled[place] = 10'000;
    density made = fed(spoiled, 1000);
    CHECK(value_of(made.solve().overflow) == near(0.001, 1e-6));
    CHECK(value_of(made.solve().bandwidth) == near(value_of(fed(clean, 1000).solve().bandwidth), 0.01));
    CHECK(made.estimator().grid().axis(0).spacing < 0.06);
  }
}

TEST_CASE("a long window refills in bounded steps after its grid moves, and says how much it holds") {
  density made = fed(ou_samples(100'000, 0.5, 5), 100'000);
  std::size_t fewest = SIZE_MAX;
  for (const double sample : ou_samples(100'000, 0.5, 6)) {
    made.push(10 * sample);
    if (made.ring().head() % block_size == 0) fewest = std::min(fewest, made.solve().n);
  }
  CHECK(fewest == window_cursor::refill_budget + 1);
  CHECK(made.solve().n == 100'000);
}

}  // namespace
}  // namespace tickfit::testing
