// The cost of each fit, for one sample and for one solve, through the seam that the engine uses.
#include "adapters/settings/formula.hpp"
#include "tickfit/fits/fit.hpp"
#include "tickfit/simulate/paths.hpp"
#include "tickfit/volatility/volatility_forecaster.hpp"

#include <benchmark/benchmark.h>

namespace tickfit {
namespace {

struct variant {
  std::string fit;
  std::string label;
  std::size_t dimension;
  fit_options options;
};

class running_fit {
public:
  running_fit(const variant& which, std::size_t window) : dimension_(which.dimension), ring_(window, dimension_) {
    const fit_declaration& declaration = *find_fit(which.fit);
    fit_context context{{.window = window, .dimension = dimension_}, which.options, compile_formula};
    if (declaration.has(role::risk))
      context.forecasts.volatility =
          &forecaster_.emplace(volatility_options{.step = std::chrono::seconds{1}, .has_noise = true});
    fit_ = declaration.make(context);
    parameters_.resize(declaration.parameters(context).size());
    samples_.resize(length * dimension_);
    for (std::size_t coordinate = 0; coordinate < dimension_; ++coordinate) {
      ou_path path({.kappa = 0.02}, 1, coordinate);
      for (std::size_t i = 0; i < length; ++i) samples_[i * dimension_ + coordinate] = path.next();
    }
    while (ring_.head() < 2 * window) push_block();
    solve();  // builds any table
  }

  void push_block() {
    for (std::size_t i = 0; i < block_size; ++i) {
      ring_.push(std::span{samples_}.subspan(ring_.head() % length * dimension_, dimension_));
      if (!forecaster_) continue;
      const timestamp time{std::chrono::seconds{ring_.head()}};
      forecaster_->push(
          {.time = time, .price = ring_.newest(), .midnight = std::chrono::floor<std::chrono::days>(time)});
    }
    fit_->advance(ring_);
  }

  status solve() { return fit_->solve(ring_, parameters_).status; }

private:
  static constexpr std::size_t length = std::size_t{1} << 19U;

  std::size_t dimension_;
  sample_ring ring_;
  std::optional<volatility_forecaster> forecaster_;
  std::unique_ptr<fit> fit_;
  std::vector<parameter> parameters_;
  std::vector<double> samples_;
};

void sample(benchmark::State& state, const variant& which) {
  running_fit running(which, static_cast<std::size_t>(state.range(0)));
  while (state.KeepRunningBatch(block_size)) running.push_block();
}

/// The window moves on between batches, because the number of Newton steps varies with it.
void solve(benchmark::State& state, const variant& which) {
  constexpr int solves_per_batch = 16;
  running_fit running(which, static_cast<std::size_t>(state.range(0)));
  std::int64_t answered = 0;
  while (state.KeepRunningBatch(solves_per_batch)) {
    for (int i = 0; i < solves_per_batch; ++i) answered += int{running.solve() == status::ok};
    state.PauseTiming();
    running.push_block();
    state.ResumeTiming();
  }
  if (10 * answered < 9 * state.iterations()) state.SkipWithError("the fit gives no answer");
}

[[maybe_unused]] const bool registered = [] {
  std::vector<variant> variants;
  const fit_options needed{{"drift.formula", "theta*(100-x)"},
                           {"drift.bounds", "theta=0.005..0.08"},
                           {"drift.hurst", "0.5"},
                           {"drift.sigma", "0.05"}};
  for (const fit_declaration& each : all_fits())
    variants.push_back({std::string(each.name), "", each.min_dimension, needed});
  fit_options by_distance = needed;
  by_distance["drift.method"] = "distance";
  fit_options noise_estimated = needed;
  noise_estimated.erase("drift.hurst");
  noise_estimated.erase("drift.sigma");
  variants.insert(variants.end(), {{"drift", ", distance", 1, by_distance},
                                   {"drift", ", H estimated", 1, noise_estimated},
                                   {"linear", ", 8 legs", 8, {}},
                                   {"invariant", ", cir", 1, {{"invariant.model", "cir"}}},
                                   {"invariant", ", pearson", 1, {{"invariant.model", "pearson"}}},
                                   {"invariant", ", linear pair", 2, {{"invariant.model", "linear"}}},
                                   {"transition", ", paper", 1, {{"transition.method", "paper"}}}});
  for (const variant& each : variants) {
    for (const auto& [job, run] : {std::pair{"sample", &sample}, {"solve", &solve}}) {
      benchmark::RegisterBenchmark(("fit/" + each.fit + each.label + '/' + job).c_str(), run, each)
          ->Arg(250)
          ->Arg(3600)
          ->Arg(1'000'000);
    }
  }
  return true;
}();

}  // namespace
}  // namespace tickfit
