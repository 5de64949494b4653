#pragma once
#include "tickfit/core/outcome.hpp"
#include "tickfit/simulate/paths.hpp"

#include <cmath>
#include <doctest/doctest.h>
#include <functional>
#include <limits>
#include <random>
#include <vector>

namespace tickfit::testing {

/// An OU path with unit noise and steps, about 0; a random walk if kappa is 0.
inline std::vector<double> ou_samples(std::size_t count, double kappa, std::uint64_t seed,
                                      const market_noise& noise = {}) {
  ou_path path({kappa, 0, 1}, 1, seed);
  noisy_tape tape(noise, seed);
  std::vector<double> samples(count);
  for (double& sample : samples) sample = tape.print(path.next());
  return samples;
}

/// x <- persistence x + step(x, generator)
template <class Step>
std::vector<double> autoregression(std::size_t count, double persistence, std::uint64_t seed, Step step) {
  std::mt19937_64 random(seed);
  std::vector<double> samples(count);
  double level = 0;
  for (double& sample : samples) sample = level = persistence * level + step(level, random);
  return samples;
}

inline constexpr double absent = std::numeric_limits<double>::quiet_NaN();

/// NaN, which fails any comparison, if the parameter is absent.
inline double value_of(const parameter& number) {
  return number ? number->value : absent;
}

inline bool covers(const parameter& number, double truth) {
  return number && number->low.value_or(absent) <= truth && truth <= number->high.value_or(absent);
}

/// Paths that are flat, exact, wild, tiny or huge.
inline std::vector<std::vector<double>> extreme_paths() {
  constexpr std::size_t length = 1500;
  const std::vector<double> noise = ou_samples(length, 0.3, 1);
  const std::vector<std::function<double(std::size_t)>> shapes{
      [](std::size_t) { return 0; },
      [](std::size_t i) { return static_cast<double>(i); },
      [](std::size_t i) { return static_cast<double>(i % 2); },
      [](std::size_t i) { return i == 700 ? 1e60 : 1; },
      [](std::size_t i) { return std::pow(1.09, i); },
      [&](std::size_t i) { return noise[i] * 1e-300; },
      [&](std::size_t i) { return noise[i] * 1e59; },
      [&](std::size_t i) { return noise[i] * (i % 400 < 200 ? 1e-30 : 1e30); },
      [&](std::size_t i) { return noise[i] + (i > 800 ? 1e9 : 0); },
      [&](std::size_t i) { return noise[i / 150]; },
  };
  std::vector<std::vector<double>> paths;
  for (const auto& shape : shapes) {
    std::vector<double>& path = paths.emplace_back();
    while (path.size() < length) path.push_back(shape(path.size()));
  }
  return paths;
}

/// Equal within the share `tolerance`.
inline doctest::Approx near(double expected, double tolerance) {
  return doctest::Approx(expected).epsilon(tolerance).scale(0);
}

inline double normal_density(double z) {
  return std::exp(-z * z / 2) / std::sqrt(2 * M_PI);
}

}  // namespace tickfit::testing
