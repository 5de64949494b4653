#include "fractional/octaves.hpp"
#include "tickfit/fractional/hurst.hpp"
#include "tickfit/simulate/diffusions.hpp"
#include "tickfit/simulate/paths.hpp"
#include "tickfit/window/windowed.hpp"

#include <doctest/doctest.h>

namespace tickfit {
namespace {

constexpr std::size_t hurst_length = 4096;

hurst_estimate fit(std::span<const double> samples, const window_options& window = {hurst_length}) {
  windowed<hurst_estimator> estimator(window);
  estimator.append(samples);
  return estimator.solve();
}

std::vector<double> motion(double hurst, std::uint64_t seed, const market_noise& noise = {}) {
  std::vector<double> samples = fou_path({hurst, 0}, 1, 2 * hurst_length, seed);
  noisy_tape tape(noise, seed);
  for (double& sample : samples) sample = tape.print(sample);
  return samples;
}

double value_of(const parameter& found) {
  return found.value_or(quantity{-1}).value;
}

TEST_CASE("fractional noise has its closed-form correlations") {
  for (const double hurst : {0.2, 0.7}) {
    const std::vector<double> noise = fractional_noise(hurst, 60'000, 1);
    for (const std::size_t lag : {0U, 1U, 2U, 10U}) {
      double sum = 0;
      for (std::size_t i = lag; i < noise.size(); ++i) sum += noise[i] * noise[i - lag];
      const auto power = [&](double k) { return std::pow(std::abs(k), 2 * hurst); };
      const auto k = static_cast<double>(lag);
      CHECK(std::abs(sum / 60'000 - (power(k + 1) - 2 * power(k) + power(k - 1)) / 2) < 0.02);
    }
  }
}

TEST_CASE("the octaves of Brownian motion have the covariances 3, 1.5 and 3.5") {
  const autocovariance brownian = -autocovariance::LinSpaced(0, autocovariance::SizeAtCompileTime - 1) / 2;
  const octave_matrix covariance = octave_covariance(brownian);
  CHECK(covariance(0, 0) / (2 * 2) == doctest::Approx(3));
  CHECK(covariance(0, 1) / (2 * 4) == doctest::Approx(1.5));
  CHECK(covariance(1, 1) / (4 * 4) == doctest::Approx(3.5));
}

TEST_CASE("hurst is found through bounce and bad prints") {
  constexpr int runs = 12;
  for (const double hurst : {0.3, 0.5, 0.8}) {
    double mean = 0;
    double noise = 0;
    for (std::uint64_t seed = 0; seed < runs; ++seed) {
      const hurst_estimate found = fit(motion(hurst, seed, {1, 0.005, 50}));
      mean += value_of(found.hurst) / runs;
      noise += value_of(found.noise) / runs;
    }
    CHECK(std::abs(mean - hurst) < 0.03);
    CHECK(noise == doctest::Approx(1).epsilon(0.04));
  }
}

TEST_CASE("hurst's interval covers one half under bounce that keeps its side, and still shows real roughness") {
  for (const double bounce : {1.0, 2.0}) {
    int covered = 0;
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
      std::vector<double> samples = motion(0.5, seed);
      std::mt19937_64 random(~seed);
      double side = 1;
      for (double& sample : samples) {
        if (random() % 100 < 15) side = -side;
        sample += side * bounce;
      }
      const quantity found = fit(samples).hurst.value_or(quantity{});
      covered += int{found.low.value_or(1) < 0.5 && found.high.value_or(0) > 0.5};
    }
    CHECK(covered >= 27);
  }
  CHECK(fit(motion(0.2, 1)).hurst.value_or(quantity{}).high.value_or(1) < 0.35);
}

TEST_CASE("a coarse price step takes hurst's interval away, and stale prices do not") {
  const hurst_estimate coarse = fit(motion(0.5, 1, {.price_step = 5}));
  CHECK(coarse.flags.has(flag::coarse_step));
  CHECK(!coarse.hurst.value_or(quantity{.low = 0}).low);
  std::vector<double> stale = motion(0.5, 1);
  std::mt19937_64 random(2);
  for (std::size_t i = 1; i < stale.size(); ++i) stale[i] = random() % 10 == 0 ? stale[i] : stale[i - 1];
  CHECK(fit(stale).hurst.value_or(quantity{}).low);
}

TEST_CASE("sigma follows the prices' scale and the step's length") {
  std::vector<double> samples = motion(0.3, 5);
  const hurst_estimate plain = fit(samples);
  for (double& sample : samples) sample = 1e-7 * (sample + 1000);
  const hurst_estimate scaled = fit(samples, {.window = hurst_length, .dt = 60});
  CHECK(value_of(plain.sigma) == doctest::Approx(1).epsilon(0.04));
  CHECK(value_of(scaled.hurst) == doctest::Approx(value_of(plain.hurst)));
  CHECK(value_of(scaled.sigma) * 1e7 * std::pow(60, value_of(plain.hurst)) == doctest::Approx(value_of(plain.sigma)));
}

TEST_CASE("increments and white noise are called so") {
  const hurst_estimate white = fit(fractional_noise(0.5, hurst_length, 2));
  CHECK(white.flags.has(flag::looks_like_increments));
  CHECK(!white.hurst);
  CHECK(!fit(motion(0.1, 2)).flags.has(flag::looks_like_increments));
}

TEST_CASE("no difference spans a break") {
  const std::vector<double> samples = motion(0.5, 3);
  const auto with_shift = [&](double shift) {
    windowed<hurst_estimator> estimator({hurst_length}, hurst_options{hurst_method::regression});
    for (std::size_t i = 0; i < hurst_length; ++i) estimator.push(samples[i] + (i < 2000 ? 0 : shift), {i == 2000});
    return value_of(estimator.solve().hurst);
  };
  CHECK(with_shift(500) == doctest::Approx(with_shift(0)));
}

TEST_CASE("the means of a random walk over each step still read as one half") {
  constexpr std::size_t parts = 8;
  const std::vector<double> fine = fou_path({0.5, 0}, 1, 4 * hurst_length * parts, 4);
  std::vector<double> means(4 * hurst_length);
  for (std::size_t i = 0; i < fine.size(); ++i) means[i / parts] += fine[i] / parts;
  CHECK(std::abs(value_of(fit(means, {.window = means.size(), .averaged = true}).hurst) - 0.5) < 0.025);
}

}  // namespace
}  // namespace tickfit
