#include "engine/spread_combiner.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/recorder.hpp"
#include "tickfit/core/glob.hpp"

namespace tickfit::testing {
namespace {

using namespace std::chrono_literals;

std::vector<tick> two_legs(std::span<const double> first, std::span<const double> second) {
  std::vector<tick> ticks;
  for (std::size_t i = 0; i < first.size(); ++i) {
    ticks.push_back({at(static_cast<double>(i)), first[i], 0});
    ticks.push_back({at(static_cast<double>(i)), second[i], 1});
  }
  return ticks;
}

engine_settings spread_alone(composite kind, std::size_t window = 1000) {
  engine_settings settings;
  settings.symbols.clear();
  settings.defaults.fits = {"ou"};
  settings.defaults.window = window;
  settings.defaults.every = 1'000'000'007;
  settings.composites = {{"S", {"A", "B"}, settings.defaults, kind, {1, -2}, window}};
  return settings;
}

TEST_CASE("a spread is the weighted sum of its legs, or of their logarithms") {
  engine_settings settings = spread_alone(composite::spread);
  const std::vector<tick> ticks = two_legs(std::array{5.0, 7.0}, std::array{1.0, 3.0});
  CHECK(run(settings, ticks).estimates.at(0).newest == 1);
  settings.composites[0].settings.transform = transform::log;
  CHECK(run(settings, ticks).estimates.at(0).newest == near(std::log(7.0 / 9), 1e-12));
  settings.composites[0].settings.transform = transform::log_return;
  CHECK(run(settings, ticks).estimates.at(0).newest == near(std::log(7.0 / 9 / 5), 1e-12));
}

TEST_CASE("legs that move together leave their spread exactly flat") {
  const std::vector<double> second = ou_samples(400, 0, 1, {.price_step = 0.01});
  std::vector<double> first = second;
  for (double& price : first) price = 2 * price + 0.37;
  CHECK(run(spread_alone(composite::spread), two_legs(first, second)).estimates.at(0).status == status::flat);
}

TEST_CASE("the value of holding a spread moves only by its legs' moves, in the ratio known before them") {
  const std::vector<double> first = ou_samples(3000, 0, 1);
  const std::vector<double> second = ou_samples(3000, 0, 2);
  const composite_settings settings = spread_alone(composite::hedged_spread).composites[0];
  spread_combiner combiner(settings);
  double ratio = absent;
  double previous = absent;
  int changes = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const double value = combiner.combine(std::array{first[i], second[i]}).value_or(absent);
    if (!std::isnan(previous))
      REQUIRE(std::abs(value - previous - (first[i] - first[i - 1] - ratio * (second[i] - second[i - 1]))) < 1e-10);
    previous = value;
    if (!combiner.has_weights()) continue;
    changes += int{combiner.hedge().ratios[0] != ratio};
    ratio = combiner.hedge().ratios[0];
  }
  CHECK(changes > 150);
}

TEST_CASE("the hedge ratios of three legs are found through wild prints") {
  const std::vector<double> residual = ou_samples(8000, 0.1, 1, {.bad_print_share = 0.02, .bad_print_size = 1e4});
  const std::vector<double> second = ou_samples(8000, 0, 2);
  const std::vector<double> third = ou_samples(8000, 0, 3);
  hedge_estimator estimator(3, 3600);
  for (std::size_t i = 0; i < residual.size(); ++i)
    estimator.push(std::array{1e6 + 0.7 * second[i] - 0.2 * third[i] + residual[i], second[i], third[i]});
  CHECK(estimator.ratios()[0] == near(0.7, 0.05));
  CHECK(estimator.ratios()[1] == near(-0.2, 0.1));
}

TEST_CASE("with an estimated ratio, independent random walks are called reverting at most 6% of the time" *
          doctest::test_suite("studies")) {
  constexpr std::uint64_t runs = 1500;
  for (const std::size_t length : {1000U, 3000U}) {  // the first full window, and a later one
    int reverting = 0;
    for (std::uint64_t seed = 0; seed < runs; ++seed) {
      const auto ticks = two_legs(ou_samples(length, 0, 2 * seed), ou_samples(length, 0, 2 * seed + 1));
      const recorded last = run(spread_alone(composite::hedged_spread), ticks).estimates.back();
      REQUIRE(last.status == status::ok);
      reverting += int{last.verdict == verdict::reverting};
    }
    MESSAGE(reverting, " of ", runs);
    CHECK(reverting <= 0.06 * runs);
  }
}

TEST_CASE("with an estimated ratio, a cointegrated pair's reversion is found") {
  double kappa = 0;
  int reverting = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const std::vector<double> second = ou_samples(9000, 0, 2 * seed);
    std::vector<double> first = ou_samples(9000, 0.05, 2 * seed + 1);
    for (std::size_t i = 0; i < first.size(); ++i) first[i] += 1.5 * second[i];
    const recorded last = run(spread_alone(composite::hedged_spread, 3600), two_legs(first, second)).estimates.back();
    kappa += value_of(last.parameters.at("kappa")) / 100;
    reverting += int{last.verdict == verdict::reverting};
  }
  CHECK(reverting >= 98);
  CHECK(kappa == near(0.05, 0.1));
}

TEST_CASE("a symbol takes the rule that names it, else the first glob, and unchosen ones are only counted") {
  engine_settings settings = every_sample();
  settings.symbols = {"A", "B*"};
  settings.rules = {{"?", settings.defaults}, {"B", settings.defaults}};
  settings.rules[0].settings.transform = transform::log;
  const run_result result = run(settings, std::vector<tick>{{at(0), 1, 0}, {at(0), 1, 1}, {at(0), 1, 2}});
  REQUIRE(result.estimates.size() == 2);
  CHECK(result.estimates[0].newest == 0);
  CHECK(result.estimates[1].newest == 1);
  CHECK(result.counts.unwanted == 1);
  CHECK((glob_matches("*-a*b?", "x-a-abbc") && glob_matches("**", "") && !glob_matches("?*", "") &&
         !glob_matches("a*b", "abc")));
}

TEST_CASE("outside trading hours there are no samples, and no price is carried into a session") {
  class ten_seconds_in_twenty final : public trading_calendar {
  public:
    [[nodiscard]] trading_session session_at_or_after(timestamp time) const override {
      const timestamp close = at(10) + (time - at(-10) - 1ns) / 20s * 20s;
      return {close - 10s, close};
    }
  };
  engine_settings settings = every_sample();
  settings.defaults.hours = std::make_shared<ten_seconds_in_twenty>();
  const run_result result =
      run(settings, std::vector<tick>{{at(8.5), 1}, {at(10.5), 2}, {at(19.5), 3}, {at(21.5), 4}, {at(23), 5}});
  REQUIRE(result.estimates.size() == 4);
  CHECK(
      (result.estimates[1].as_of == at(10) && result.estimates[1].newest == 1 && result.estimates[1].time == at(10.5)));
  CHECK((result.estimates[2].as_of == at(22) && result.estimates[2].after_break));
  CHECK(result.counts.closed == 2);
}

}  // namespace
}  // namespace tickfit::testing
