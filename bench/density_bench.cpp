// The jobs of bench/peers/kde.*: the same autoregression, bandwidths and grid sizes.
#include "tickfit/density/density.hpp"
#include "tickfit/density/transition.hpp"
#include "tickfit/simulate/paths.hpp"
#include "tickfit/window/windowed.hpp"

#include <benchmark/benchmark.h>
#include <cmath>
#include <numeric>

namespace tickfit {
namespace {

constexpr std::size_t new_samples = 100;

/// Of unit variance, with a lag-1 autocorrelation of 0.9.
std::vector<double> autoregression(std::size_t count) {
  const double kappa = -std::log(0.9);
  ou_path path({kappa, 0, std::sqrt(2 * kappa)}, 1, 1);
  std::vector<double> samples(count);
  for (double& sample : samples) sample = path.next();
  return samples;
}

struct one_dimension {
  explicit one_dimension(std::size_t window)
      : made({.window = window}, density_options{bandwidth_rule::fixed, 1.06 * std::pow(window, -1.0 / 5)}) {}
  auto read() { return made.estimator().curve(made.ring()); }
  windowed<density_estimator> made;
};

struct two_dimensions {
  explicit two_dimensions(std::size_t window)
      : made({.window = window}, transition_options{.scaled = false}), bandwidth(1.06 * std::pow(window, -1.0 / 6)) {}
  auto read() {
    constexpr double scaled_step_deviation = 1.35;
    return made.estimator().joint(made.ring(), bandwidth, scaled_step_deviation * bandwidth);
  }
  windowed<transition_estimator> made;
  double bandwidth;
};

template <class Job> void require_mass_one(benchmark::State& state, Job& job) {
  const auto density = job.read();
  if (!density || std::abs(std::accumulate(density->masses.begin(), density->masses.end(), 0.0) - 1) > 0.01) {
    state.SkipWithError("the density does not have mass one");
  }
}

/// Copying the samples in, placing the grid, binning and smoothing.
template <class Job> void from_scratch(benchmark::State& state) {
  const std::vector<double> samples = autoregression(static_cast<std::size_t>(state.range(0)));
  Job job(samples.size());
  for ([[maybe_unused]] const auto round : state) {
    job.made.assign(samples);
    benchmark::DoNotOptimize(job.read());
  }
  require_mass_one(state, job);
}

/// Sliding on by 100 samples, with all upkeep of the grid, and smoothing.
template <class Job> void refresh(benchmark::State& state) {
  const auto window = static_cast<std::size_t>(state.range(0));
  const std::vector<double> samples = autoregression(2'000'000);
  Job job(window);
  job.made.append(samples);
  std::size_t next = 0;
  for ([[maybe_unused]] const auto round : state) {
    job.made.append(std::span{samples}.subspan(next, new_samples));
    benchmark::DoNotOptimize(job.read());
    next = (next + new_samples) % samples.size();
  }
  require_mass_one(state, job);
}

BENCHMARK(from_scratch<one_dimension>)->Name("kde1d/scratch")->RangeMultiplier(10)->Range(1000, 1'000'000);
BENCHMARK(refresh<one_dimension>)->Name("kde1d/refresh")->RangeMultiplier(10)->Range(1000, 1'000'000);
BENCHMARK(from_scratch<two_dimensions>)->Name("kde2d/scratch")->RangeMultiplier(10)->Range(1000, 1'000'000);
BENCHMARK(refresh<two_dimensions>)->Name("kde2d/refresh")->RangeMultiplier(10)->Range(1000, 1'000'000);

}  // namespace
}  // namespace tickfit
