#include "tests/support/paths.hpp"
#include "tests/support/recorder.hpp"

#include <set>

namespace tickfit::testing {
namespace {

using namespace std::chrono_literals;

/// Three noisy symbols at uneven times, with a halt.
std::vector<tick> market() {
  std::vector<tick> ticks;
  for (symbol_id symbol = 0; symbol < 3; ++symbol) {
    std::mt19937_64 random(symbol);
    std::exponential_distribution<double> wait(2);
    double time = 0;
    for (const double price : ou_samples(6000, 0.01 * symbol, symbol, {0.5, 0.01, 20, 0.25})) {
      time += wait(random) + (ticks.size() % 6000 == 3000 ? 500 : 0);
      ticks.push_back({at(time), 1000 + price, symbol});
    }
  }
  std::ranges::stable_sort(ticks, {}, &tick::time);
  return ticks;
}

engine_settings short_windows(std::size_t every = 30) {
  engine_settings settings;
  settings.defaults.window = 700;
  settings.defaults.every = every;
  return settings;
}

std::vector<std::string> exact(const run_result& result, std::string_view series = {}) {
  std::vector<std::string> texts;
  for (const recorded& each : result.estimates) {
    if (!each.flags.has(flag::closing) && (series.empty() || each.series == series)) texts.push_back(each.exact);
  }
  return texts;
}

TEST_CASE("batching, and grouping by symbol, change no series' estimates") {
  std::vector<tick> ticks = market();
  const run_result one_by_one = run(short_windows(), ticks);
  REQUIRE(exact(one_by_one, "B").size() > 250);

  std::ranges::stable_sort(ticks, {}, &tick::symbol);
  recorder sink;
  engine estimator(short_windows(), sink);
  for (const char* const symbol : {"A", "B", "C"}) estimator.symbol(symbol);
  estimator.push(ticks);
  for (const char* const series : {"A", "B", "C"})
    CHECK(exact({sink.estimates, {}}, series) == exact(one_by_one, series));
}

TEST_CASE("cutting the input changes no earlier estimate, and each series closes once") {
  const std::vector<tick> ticks = market();
  const std::vector<std::string> whole = exact(run(short_windows(), ticks));
  for (const std::size_t cut : {2000U, 8991U, 9030U, 15'000U}) {
    const run_result part = run(short_windows(), std::span{ticks}.first(cut));
    const std::vector<std::string> earlier = exact(part);
    CHECK(std::equal(earlier.begin(), earlier.end(), whole.begin()));
    CHECK(part.estimates.size() - earlier.size() == 3 * default_fits().size());
    CHECK(std::ranges::all_of(part.estimates, [&](const recorded& each) {
      return each.as_of <= each.time && each.time <= ticks[cut - 1].time;
    }));
  }
}

engine_settings with_every_fit(engine_settings settings) {
  settings.defaults.fits = {"density",   "transition", "ou",  "cir",    "pearson",
                            "invariant", "hurst",      "fou", "memory", "volatility"};
  settings.composites = {{"AB", {"A", "B"}, settings.defaults}};
  settings.composites[0].settings.fits = {"linear", "invariant"};
  return settings;
}

TEST_CASE("a solve only reads: skipping solves changes no later estimate") {
  const std::vector<std::string> often = exact(run(with_every_fit(short_windows(5)), market()));
  const std::set<std::string> all(often.begin(), often.end());
  const std::vector<std::string> seldom = exact(run(with_every_fit(short_windows(300)), market()));
  REQUIRE(seldom.size() > 50);
  CHECK(std::ranges::all_of(seldom, [&](const std::string& each) { return all.contains(each); }));
}

TEST_CASE("shifting and rescaling prices, from 1e-8 to 1e8, shifts and rescales the estimates") {
  const std::set<std::string> levels{"q01", "q05", "q50", "q95", "q99", "mean"};
  const std::set<std::string> sizes{"bandwidth", "sigma", "realized_vol"};
  engine_settings settings = short_windows(500);
  settings.defaults.fits = {"density", "transition", "ou"};  // Log returns do change with a shift.
  const std::vector<recorded> expected = run(settings, market()).estimates;
  for (const auto& [scale, shift] : {std::pair{1e-8, 0.0}, {1e8, 0.0}, {1.0, 1e8}, {1.0, -1000.0}, {3.7, 11.0}}) {
    std::vector<tick> ticks = market();
    for (tick& each : ticks) each.price = scale * each.price + shift;
    const std::vector<recorded> found = run(settings, ticks).estimates;
    REQUIRE(found.size() == expected.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      for (const auto& entry : expected[i].parameters) {
        const parameter& number = entry.second;
        const parameter& other = found[i].parameters.at(entry.first);
        REQUIRE(other.has_value() == number.has_value());
        if (!number) continue;
        const bool level = levels.contains(entry.first);
        const double undone =
            (value_of(other) - (level ? shift : 0)) / (level || sizes.contains(entry.first) ? scale : 1);
        CAPTURE(entry.first);
        CAPTURE(scale);
        CHECK(std::abs(undone - number->value) <=
              0.02 * number->se.value_or(0) + (level ? 1e-4 : 1e-3 * std::abs(number->value)));
      }
    }
  }
}

TEST_CASE("no input gives a number that cannot be defended") {
  engine_settings settings = short_windows(23);
  settings.defaults.window = 300;
  settings = with_every_fit(settings);
  settings.composites[0].settings.options["invariant.model"] = "linear";
  settings.rules = {{"B", settings.defaults}};
  settings.rules[0].settings.fits = {"transition", "invariant"};
  settings.rules[0].settings.options = {{"transition.method", "paper"}, {"invariant.model", "pearson"}};
  for (const std::vector<double>& prices : extreme_paths()) {
    std::vector<tick> ticks;
    for (const tick& each : ticks_of(prices))
      ticks.insert(ticks.end(), {each, {each.time, prices[ticks.size() * 7 / 2 % prices.size()], 1}});
    for (recorded& each : run(settings, ticks).estimates) {
      for (const auto& entry : each.parameters) {
        const quantity number = entry.second.value_or(quantity{});
        CAPTURE(entry.first);
        REQUIRE((std::isfinite(number.value) && number.se.value_or(0) >= 0));
        REQUIRE(
            (number.low.value_or(number.value) <= number.value && number.value <= number.high.value_or(number.value)));
      }
      REQUIRE((value_of(each.parameters["half_life"]) > 0) == (each.verdict == verdict::reverting));
    }
  }
}

TEST_CASE("a noisy series sampled at 1 s, 10 s and 1 min has half-lives that agree within their intervals") {
  const std::vector<tick> ticks = ticks_of(ou_samples(200'000, 0.004, 2, {.bounce = 1}));
  for (const duration step : {1s, 10s, 60s}) {
    engine_settings settings;
    settings.defaults.fits = {"ou"};
    settings.defaults.step = step;
    settings.defaults.window.reset();
    const run_result result = run(settings, ticks);
    REQUIRE(result.estimates.size() == 1);
    CHECK(covers(result.estimates[0].parameters.at("half_life"), std::log(2) / 0.004));
  }
}

}  // namespace
}  // namespace tickfit::testing
