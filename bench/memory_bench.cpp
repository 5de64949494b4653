// `memory` from a bare array to d and its verdict, the job that bench/peers/fracdiff.R times.
#include "tickfit/long_memory/memory.hpp"
#include "tickfit/simulate/diffusions.hpp"
#include "tickfit/window/windowed.hpp"

#include <benchmark/benchmark.h>

namespace tickfit {
namespace {

/// It takes turns among several series, because the number of search steps varies with them.
void memory_from_scratch(benchmark::State& state) {
  constexpr double d = 0.3;
  const auto window = static_cast<std::size_t>(state.range(0));
  std::array<std::vector<double>, 16> series;
  for (std::size_t seed = 0; seed < series.size(); ++seed) series[seed] = arfima_noise(d, window, seed);
  windowed<memory_estimator> memory({.window = window});
  double worst_error = 0;
  while (state.KeepRunningBatch(series.size())) {
    for (const std::vector<double>& values : series) {
      memory.assign(values);
      worst_error = std::max(worst_error, std::abs(memory.solve().decay.value_or(quantity{}).value - d));
    }
  }
  if (worst_error > 0.1) state.SkipWithError("d is wrong");
}

BENCHMARK(memory_from_scratch)->Name("memory/scratch")->Arg(1000)->Arg(10'000);

}  // namespace
}  // namespace tickfit
