#include "tests/support/paths.hpp"
#include "tests/support/recorder.hpp"
#include "tickfit/engine/records.hpp"

namespace tickfit::testing {
namespace {

/// A is 1.5 B plus a spread that reverts.
std::vector<tick> cointegrated_ticks(std::size_t count) {
  const std::vector<double> walk = ou_samples(count, 0, 1);
  const std::vector<double> spread = ou_samples(count, 0.1, 2);
  std::vector<tick> ticks;
  ticks.reserve(2 * count);
  for (std::size_t i = 0; i < count; ++i) {
    ticks.push_back({at(static_cast<double>(i)), 1.5 * walk[i] + spread[i], 0});
    ticks.push_back({at(static_cast<double>(i)), walk[i], 1});
  }
  return ticks;
}

engine_settings hedged_alone(std::vector<std::string> fits, bool bars) {
  engine_settings settings;
  settings.symbols.clear();
  series_settings series;
  series.fits = std::move(fits);
  series.step.reset();
  series.window = 600;
  series.bars = bars;
  settings.composites = {{"S", {"A", "B"}, series, composite::hedged_spread, {}, 600}};
  return settings;
}

TEST_CASE("a hedged spread's estimates do not depend on which solves came before") {
  const std::vector<tick> ticks = cointegrated_ticks(1500);
  const std::vector<std::string> fits{"ou", "density", "transition", "pearson", "hurst", "fou", "memory", "invariant"};
  for (const bool bars : {false, true}) {
    engine_settings settings = hedged_alone(fits, bars);
    const std::vector<recorded> often = run(settings, ticks).estimates;
    settings.composites.front().settings.every = 1'000'000;
    const std::vector<recorded> once = run(settings, ticks).estimates;
    REQUIRE(once.size() == fits.size());
    for (std::size_t i = 0; i < fits.size(); ++i) CHECK(once[i].exact == std::span{often}.last(fits.size())[i].exact);
  }
}

TEST_CASE("a hedged spread is drawn in the published ratio, at its samples' times") {
  struct spread_viewer final : estimate_sink {
    void take(const solve_result& solve) override {
      if (solve.hedge.ratios.empty()) return;
      ratio = solve.hedge.ratios.front();
      const series_view view(solve);
      times = view.times;
      samples = view.samples.front();
    }
    double ratio = 0;
    std::vector<timestamp> times;
    std::vector<double> samples;
  } sink;
  const std::vector<tick> ticks = cointegrated_ticks(1000);
  engine estimator(hedged_alone({"transition"}, true), sink);
  for (const char* const symbol : {"A", "B"}) estimator.symbol(symbol);
  estimator.push(ticks);
  estimator.finish();
  REQUIRE(sink.samples.size() == 600);
  for (std::size_t i = 0; i < 600; ++i) {
    const std::span<const tick> legs = std::span{ticks}.subspan(2 * (400 + i), 2);
    REQUIRE(sink.times[i] == legs[0].time);
    REQUIRE(std::abs(legs[0].price - sink.ratio * legs[1].price - sink.samples[i]) < 1e-10);
  }
}

TEST_CASE("a leg that catches up every ten steps leaves kappa no lower bound") {
  std::vector<tick> ticks = cointegrated_ticks(700);
  CHECK(!run(hedged_alone({"ou"}, true), ticks).estimates.back().flags.has(flag::stale_samples));
  for (std::size_t i = 1; i < ticks.size(); i += 2) ticks[i].price = ticks[i / 20 * 20 + 1].price;
  const recorded last = run(hedged_alone({"ou"}, true), ticks).estimates.back();
  CHECK(last.flags.has(flag::stale_samples));
  CHECK(last.parameters.at("kappa").value_or(quantity{}).low == 0);
}

TEST_CASE("collinear legs leave a flat spread, and a constant leg gives no numbers") {
  std::vector<tick> ticks = cointegrated_ticks(700);
  for (std::size_t i = 0; i < ticks.size(); i += 2) ticks[i].price = 1.7 * ticks[i + 1].price + 0.37;
  CHECK(run(hedged_alone({"ou"}, true), ticks).estimates.back().status == status::flat);
  for (std::size_t i = 0; i < ticks.size(); i += 2) ticks[i + 1].price = 5;
  const recorded last = run(hedged_alone({"ou"}, true), ticks).estimates.back();
  CHECK(last.status == status::unresolved);
  CHECK(std::ranges::none_of(last.parameters, [](const auto& each) { return each.second.has_value(); }));
}

}  // namespace
}  // namespace tickfit::testing
