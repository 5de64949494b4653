#include "fractional/fou_law.hpp"
#include "tickfit/fractional/fou.hpp"
#include "tickfit/simulate/diffusions.hpp"
#include "tickfit/window/windowed.hpp"

#include <doctest/doctest.h>

namespace tickfit {
namespace {

TEST_CASE("the fOU autocorrelation has its known values, and joins its asymptotic series") {
  CHECK(1 - fou_law{1, 0.3, 1}.decorrelation(1) == doctest::Approx(0.13818097).epsilon(1e-8));
  CHECK(1 - fou_law{1, 0.7, 1}.decorrelation(1) == doctest::Approx(0.63513913).epsilon(1e-8));
  CHECK(1 - fou_law{1, 0.5, 0.1}.decorrelation(25) == doctest::Approx(std::exp(-2.5)).epsilon(1e-9));
  CHECK(fou_law{1, 0.8, 1}.decorrelation(17.99999) == doctest::Approx(fou_law{1, 0.8, 1}.decorrelation(18)));
}

TEST_CASE("the variance of an OU window's mean square is 2 over its relaxation times") {
  CHECK(fou_law{1, 0.5, 0.02}.covariance(50'000, false)(max_octaves, max_octaves) * 1000 ==
        doctest::Approx(2).epsilon(0.01));
}

TEST_CASE("each method finds kappa on a sliding window") {
  constexpr int runs = 8;
  for (const fou_method method : {fou_method::joint, fou_method::ergodic, fou_method::likelihood}) {
    for (const double hurst : {0.35, 0.65}) {
      double mean_kappa = 0;
      int covered = 0;
      for (std::uint64_t seed = 0; seed < runs; ++seed) {
        windowed<fou_estimator> estimator({.window = 4096, .dt = 0.025}, fou_options{method});
        estimator.append(fou_path({hurst, 1, 50}, 0.025, 6000, seed));
        const fou_estimate found = estimator.solve();
        const quantity mean = found.mean.value_or(quantity{});
        mean_kappa += found.kappa.value_or(quantity{}).value / runs;
        covered += int{mean.low < 50.0 && mean.high > 50.0};
      }
      CHECK(std::abs(mean_kappa - 1) < 0.25);
      CHECK(covered >= runs - 2);
    }
  }
}

TEST_CASE("fractional Brownian motion seldom gets a half-life") {
  int given = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    windowed<fou_estimator> estimator({2000});
    estimator.append(fou_path({seed % 2 == 0 ? 0.3 : 0.7, 0}, 1, 2000, seed));
    const fou_estimate found = estimator.solve();
    CHECK(found.status == status::ok);
    given += int{found.half_life.has_value()};
  }
  CHECK(given <= 4);
}

}  // namespace
}  // namespace tickfit
