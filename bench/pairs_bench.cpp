// The scan of a universe, the job that bench/peers/pairs.py times.
#include "tickfit/pairs/pair_scan.hpp"

#include <benchmark/benchmark.h>
#include <random>

namespace tickfit {
namespace {

/// Random walks, of which about 5% or fewer must have a p-value under 0.05 in both orders.
void scan_of_walks(benchmark::State& state) {
  constexpr std::size_t rows = 1000;
  std::mt19937_64 random(1);
  std::normal_distribution<double> step;
  universe walks;
  walks.columns.resize(static_cast<std::size_t>(state.range(0)));
  for (universe::column& each : walks.columns) {
    each.values.resize(rows);
    std::ranges::generate(each.values, [&, level = 0.0]() mutable { return level += step(random); });
  }
  double share = 0;
  while (state.KeepRunning()) {
    const pair_scan scan(walks, {0, rows}, {});
    share = static_cast<double>(scan.first_stage_under(0.05)) / static_cast<double>(scan.tested());
  }
  if (share < 0.01 || share > 0.05) state.SkipWithError("the p-values are wrong");
}

BENCHMARK(scan_of_walks)->Name("pairs/scan")->Arg(500);

}  // namespace
}  // namespace tickfit
