#include "tests/support/paths.hpp"
#include "tests/support/recorder.hpp"

#include <stdexcept>

namespace tickfit::testing {
namespace {

using namespace std::chrono_literals;
using samples = std::vector<std::pair<timestamp, double>>;

/// What was sampled, the closing estimate aside.
samples sampled(const run_result& result) {
  samples found;
  for (const recorded& each : result.estimates) {
    if (!each.flags.has(flag::closing)) found.emplace_back(each.as_of, each.newest);
  }
  return found;
}

run_result run_ticks(const std::vector<tick>& ticks, const engine_settings& settings = every_sample()) {
  return run(settings, ticks);
}

TEST_CASE("the sample at t is the last price at or before t, and carries the time of the tick that closed it") {
  const run_result result = run_ticks({{at(0.9), 10}, {at(1.1), 99}, {at(2), 7}, {at(4.5), 8}});
  CHECK(sampled(result) == samples{{at(1), 10}, {at(2), 7}, {at(3), 7}, {at(4), 7}});
  CHECK(result.estimates[0].time == at(1.1));
  CHECK(result.estimates[3].time == at(4.5));
}

TEST_CASE("a price is carried over 64 steps of silence, and a longer silence is a break") {
  CHECK(sampled(run_ticks({{at(0), 1}, {at(64), 2}, {at(65), 3}})).size() == 65);
  const run_result result = run_ticks({{at(0), 1}, {at(1), 1}, {at(66), 2}, {at(67), 3}, {at(68), 3}});
  CHECK(sampled(result) == samples{{at(0), 1}, {at(1), 1}, {at(66), 2}, {at(67), 3}});
  CHECK(result.estimates[2].after_break);
  CHECK_FALSE(result.estimates[3].after_break);
}

TEST_CASE("one wild time, wherever it stands, neither freezes nor empties a series") {
  const std::vector<tick> clean = ticks_of(ou_samples(20, 0.1, 1));
  for (const bool on_clock : {true, false}) {
    engine_settings settings = every_sample();
    if (!on_clock) settings.defaults.step.reset();
    for (const int year : {1970, 2200}) {
      for (const std::ptrdiff_t place : {0, 1, 10}) {
        std::vector<tick> ticks = clean;
        ticks.insert(ticks.begin() + place, {std::chrono::sys_days{std::chrono::year{year} / 1 / 1}, 55});
        const run_result result = run(settings, ticks);
        CHECK(result.estimates.back().as_of == at(19));
        CHECK(result.estimates.back().n >= 20);
        if (place == 10) CHECK(sampled(result) == sampled(run(settings, clean)));
        if (place == 10) CHECK(result.counts.late + result.counts.wild_time == 1);
      }
    }
  }
}

TEST_CASE("a burst of wild times costs a series none of the ticks after it") {
  for (const std::size_t first : {0U, 100U}) {
    std::vector<tick> ticks = ticks_of(ou_samples(300, 0.1, 1));
    for (tick& each : std::span{ticks}.subspan(first, 5)) each.time += std::chrono::years{1};
    const run_result result = run_ticks(ticks);
    CHECK(result.estimates.back().time == at(299));
    CHECK(result.counts.wild_time == 5);
    CHECK(result.counts.late == 0);
  }
}

TEST_CASE("with no clock each tick closes its own sample, and a weekend is no break") {
  engine_settings settings = every_sample();
  settings.defaults.step.reset();
  std::vector<tick> ticks;
  for (int day = 0; day < 30; ++day) {
    if (day % 7 < 5) ticks.push_back({at(86400.0 * day), 1.0 + day});
  }
  const run_result result = run(settings, ticks);
  REQUIRE(sampled(result).size() == ticks.size());
  for (const recorded& each : std::span{result.estimates}.subspan(3))
    CHECK((each.time == each.as_of && !each.after_break));
}

TEST_CASE("every tick that is not used is counted") {
  engine_settings settings = every_sample();
  settings.defaults.transform = transform::log;
  settings.defaults.bars = true;
  settings.max_symbols = 1;
  const tick_counts counts = run_ticks({{at(0), 1},
                                        {at(5), 2},
                                        {at(5), 2},
                                        {at(3), 3},
                                        {at(6), absent},
                                        {latest_time, 1},
                                        {at(7), -1},
                                        {at(8), 0},
                                        {at(8), 1, 1}},
                                       settings)
                                 .counts;
  CHECK(counts.ticks == 9);
  CHECK(counts.repeated == 1);
  CHECK(counts.late == 1);
  CHECK(counts.invalid == 2);
  CHECK(counts.nonpositive == 2);
  CHECK(counts.refused == 1);
}

TEST_CASE("transforms, and no difference across a break") {
  const std::vector<tick> ticks{{at(0), 4}, {at(2), 2}, {at(1000), 50}, {at(1002), 100}, {at(1004), 100}};
  const auto transformed = [&](transform kind) {
    engine_settings settings = every_sample();
    settings.defaults.step = 2s;
    settings.defaults.transform = kind;
    return run(settings, ticks);
  };
  CHECK(sampled(transformed(transform::log))[1].second == std::log(2.0));
  CHECK(sampled(transformed(transform::log_return))[0].second == near(std::log(0.5), 1e-12));
  CHECK(sampled(transformed(transform::absolute_return))[0].second == near(std::log(2), 1e-12));
  CHECK(sampled(transformed(transform::velocity)) == samples{{at(2), -1}, {at(1002), 25}});
  CHECK(transformed(transform::velocity).estimates[1].after_break);
}

TEST_CASE("solves fall on epoch multiples of `every`, or at a fixed offset when staggered") {
  engine_settings settings = every_sample();
  settings.defaults.every = 30;
  std::vector<tick> ticks = ticks_of(ou_samples(100, 0.1, 1));
  ticks.erase(ticks.begin(), ticks.begin() + 7);
  CHECK(sampled(run(settings, ticks)).front().first == at(30));
  settings.defaults.stagger = true;
  const samples staggered = sampled(run(settings, ticks));
  CHECK((staggered[0].first - at(0)) % 30s != 0s);
  CHECK(staggered[1].first - staggered[0].first == 30s);
}

TEST_CASE("a step too fine for the feed is flagged") {
  CHECK(run(engine_settings{}, ticks_of(ou_samples(100, 0.1, 1), 60)).estimates.back().flags.has(flag::step_too_fine));
  CHECK_FALSE(
      run(engine_settings{}, ticks_of(ou_samples(1000, 0.1, 1), 2)).estimates.back().flags.has(flag::step_too_fine));
}

TEST_CASE("impossible settings are refused") {
  recorder sink;
  std::vector<engine_settings> cases(5);
  cases[0].defaults.fits = {"uo"};
  cases[1].defaults.window = 10;
  cases[2].defaults.options["density.bandwidth"] = "wide";
  cases[3].defaults.options["density.width"] = "1";
  cases[4].composites = {{"AB", {"A", "B"}, {}}};  // the default fits take one dimension
  for (const engine_settings& settings : cases) CHECK_THROWS_AS(engine(settings, sink), std::invalid_argument);
}

}  // namespace
}  // namespace tickfit::testing
