#include "numeric/mittag_leffler.hpp"
#include "tests/support/streaming.hpp"
#include "tickfit/fractional/hurst.hpp"
#include "tickfit/simulate/diffusions.hpp"

#include <numbers>

namespace tickfit::testing {
namespace {

/// E(alpha, 1) at -x^alpha by another road: a mixture of exponentials, and a damped cosine.
double mittag_leffler_by_quadrature(double alpha, double x) {
  constexpr double pi = std::numbers::pi;
  constexpr double step = 0.005;
  double mixture = 0;
  for (int i = -6000; i < 6000; ++i) {
    const double rate = std::exp(i * step);
    const double power = std::pow(rate, alpha);
    mixture += step * std::exp(-rate * x) * power / (power * power + 2 * power * std::cos(alpha * pi) + 1);
  }
  const double swing = 2 / alpha * std::exp(x * std::cos(pi / alpha)) * std::cos(x * std::sin(pi / alpha));
  return mixture * std::sin(alpha * pi) / pi + swing;
}

TEST_CASE("the Mittag-Leffler function agrees with its closed forms and its integral") {
  for (const double x : {0.0, 0.01, 1.0, 5.0, 20.9, 21.1, 300.0}) {
    CHECK(std::abs(mittag_leffler(1, 1, x)(x) - std::exp(-x)) < 1e-8);
    if (x > 0) CHECK(std::abs(mittag_leffler(1, 3, x)(x) - (std::expm1(-x) + x) / (x * x)) < 1e-8);
    for (const double alpha : {1.1, 1.5, 1.9})
      CHECK(std::abs(mittag_leffler(alpha, 1, x)(x) - mittag_leffler_by_quadrature(alpha, x)) < 1e-8);
  }
}

TEST_CASE("a path of Kou's model has its variance, its shortest moves and its swing") {
  constexpr double dt = 0.02;
  for (const double hurst : {0.6, 0.75}) {
    const std::vector<double> path = kou_path({hurst, 2, 5, 3}, dt, 65'536, 1);
    const auto covariance = [&](std::size_t lag) {
      double sum = 0;
      for (std::size_t i = lag; i < path.size(); ++i) sum += (path[i] - 5) * (path[i - lag] - 5);
      return sum / static_cast<double>(path.size() - lag);
    };
    const double variance = covariance(0);
    CHECK(variance == near(9.0 / 4, 0.08));
    CHECK(2 * (variance - covariance(1)) == near(9 * std::pow(dt, 2 * hurst), 0.05));
    const double rate = std::pow(2 * std::tgamma(2 * hurst + 1), 0.5 / hurst);
    for (const std::size_t lag : {25U, 75U}) {
      const double expected = mittag_leffler_by_quadrature(2 * hurst, rate * dt * static_cast<double>(lag));
      CHECK(std::abs(covariance(lag) / variance - expected) < 0.06);
    }
  }
  CHECK_THROWS_AS(static_cast<void>(kou_path({0.5}, 1, 10, 1)), std::invalid_argument);
  CHECK_THROWS_AS(static_cast<void>(kou_path({0.7, 0}, 1, 10, 1)), std::invalid_argument);
}

TEST_CASE("hurst finds Kou's friction, and gives none for a rough path") {
  const window_options window{.window = 4096, .dt = 0.03};
  windowed<hurst_estimator> estimator(window, hurst_options{.pull = hurst_pull::kou});
  for (const double hurst : {0.6, 0.75}) {
    score friction{2};
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
      estimator.assign(kou_path({hurst, 2, 100}, window.dt, window.window, seed));
      friction.add(estimator.solve().friction);
    }
    CHECK(friction.mean() == near(2, 0.06));
    CHECK(friction.covered >= 26);
  }
  estimator.assign(fou_path({0.3, 0.3}, window.dt, window.window, 1));
  const hurst_estimate rough = estimator.solve();
  CHECK_FALSE(rough.friction);
  CHECK(value_of(rough.hurst) == near(0.3, 0.2));
}

}  // namespace
}  // namespace tickfit::testing
