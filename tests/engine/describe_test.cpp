#include "tests/support/paths.hpp"
#include "tests/support/recorder.hpp"
#include "tickfit/engine/sample_times.hpp"

#include <numbers>

namespace tickfit::testing {
namespace {

/// Keeps the estimates, and the samples and grids last shown.
struct viewer final : estimate_sink, curve_sink {
  void take(const solve_result& solve) override {
    solves.take(solve);
    if (solve.estimates.front().flags.has(flag::closing)) described(solve);
  }

  void described(const solve_result& series) override {
    const sample_ring& ring = *series.estimates.front().ring;
    samples.clear();
    for (const auto& [index, time] : series.times->list(ring)) samples.push_back({time, *ring.values(index)});
    for (const estimate& each : series.estimates) each.write_grids(*this);
  }

  void begin_curve(std::string_view /*name*/) override {}
  void column(std::string_view name, std::span<const double> values) override {
    grid[std::string(name)].assign(values.begin(), values.end());
  }

  recorder solves;
  std::vector<tick> samples;
  std::map<std::string, std::vector<double>> grid;
};

TEST_CASE("describing a series changes no estimate") {
  const std::vector<tick> ticks = ticks_of(ou_samples(3000, 0.05, 1));
  engine_settings settings;
  settings.defaults.fits = {"density", "transition", "ou", "pearson", "hurst", "fou", "memory"};
  settings.defaults.window = 700;
  settings.defaults.every = 100;
  viewer sink;
  engine estimator(settings, sink);
  estimator.describe(0);
  estimator.symbol("A");
  for (std::size_t i = 0; i < ticks.size(); ++i) {
    if (i % 37 == 0) estimator.describe(0);
    estimator.push(ticks[i]);
  }
  CHECK(sink.samples.size() == 700);
  estimator.finish();
  const std::vector<recorded> unseen = run(settings, ticks).estimates;
  CHECK(std::ranges::equal(sink.solves.estimates, unseen, {}, &recorded::exact, &recorded::exact));
  CHECK(sink.solves.estimates.back().seq == unseen.back().seq);
}

TEST_CASE("samples are listed at their own times, across breaks and in long windows") {
  using windows = std::initializer_list<std::optional<std::size_t>>;
  std::vector<tick> ticks;  // each price is its own time
  for (int second = 0; second < 30'000; ++second) {
    if (second % 1000 < 800) ticks.push_back({at(second), static_cast<double>(second), 0});
  }
  for (const bool on_clock : {true, false}) {
    for (const auto window : windows{1000, 10'001, std::nullopt}) {
      engine_settings settings;
      settings.defaults.fits = {"density"};
      settings.defaults.every = 5000;
      settings.defaults.window = window;
      if (!on_clock) settings.defaults.step.reset();
      viewer sink;
      engine estimator(settings, sink);
      estimator.symbol("A");
      estimator.push(ticks);
      estimator.finish();
      const std::size_t size = window.value_or(ticks.size());
      REQUIRE(sink.samples.size() >= std::min(size, sample_times::most_listed / 2));
      CHECK(sink.samples.size() <= std::min(size, sample_times::most_listed + 1));
      CHECK(std::ranges::all_of(sink.samples, [](const tick& each) { return each.time == at(each.price); }));
      CHECK(sink.samples.back().time == ticks.back().time);
      CHECK(sink.samples.front().time <= ticks[ticks.size() - size + 8].time);
    }
  }
}

TEST_CASE("the transition map of an OU process has its pull and its noise") {
  constexpr double kappa = 0.2;
  engine_settings settings;
  settings.defaults.fits = {"transition"};
  settings.defaults.options["transition.scale"] = "off";
  settings.defaults.window.reset();
  viewer sink;
  engine estimator(settings, sink);
  estimator.symbol("A");
  estimator.push(ticks_of(ou_samples(100'000, kappa, 2)));
  estimator.finish();
  const std::vector<double>& steps = sink.grid.at("step");
  const double variance = (1 - std::exp(-2 * kappa)) / (2 * kappa);
  for (const std::size_t row : {6U, 16U, 25U}) {
    const double pull = sink.grid.at("x").at(row) * std::expm1(-kappa);
    for (std::size_t column = 0; column < steps.size(); ++column) {
      const double exact =
          std::exp(-std::pow(steps[column] - pull, 2) / (2 * variance)) / std::sqrt(2 * std::numbers::pi * variance);
      CHECK(std::abs(sink.grid.at("density").at(row * steps.size() + column) - exact) < 0.04);
    }
  }
}

}  // namespace
}  // namespace tickfit::testing
