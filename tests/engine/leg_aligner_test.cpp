#include "engine/leg_aligner.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/recorder.hpp"

namespace tickfit::testing {
namespace {

using row = std::tuple<timestamp, double, double, bool>;  // and whether it follows a break

std::vector<row> aligned(const series_settings& settings, std::size_t max_age, const std::vector<tick>& ticks) {
  leg_aligner aligner(settings, 2, max_age);
  std::vector<row> rows;
  const auto emit = [&](const price_sample& sample) {
    rows.emplace_back(sample.time, sample.prices[0], sample.prices[1], sample.marks.after_break);
  };
  for (const tick& each : ticks) aligner.push(each.symbol, each.time, each.price, emit);
  aligner.finish(emit);
  return rows;
}

TEST_CASE("legs are aligned as of each step, and a stale leg makes a break") {
  const std::vector<tick> ticks{{at(0.5), 1, 0}, {at(1.5), 10, 1}, {at(2.5), 2, 0}, {at(20), 3, 0}, {at(21), 30, 1}};
  CHECK(aligned({}, 2, ticks) ==
        std::vector<row>{{at(2), 1, 10, false}, {at(3), 2, 10, false}, {at(4), 2, 10, false}, {at(21), 3, 30, true}});
}

TEST_CASE("with no clock there is a sample for each distinct time at which all legs are fresh enough") {
  series_settings settings;
  settings.step.reset();
  const std::vector<tick> ticks{{at(1), 1, 0}, {at(1), 10, 1}, {at(2), 2, 0}, {at(3), 30, 1}, {at(3), 3, 0}};
  CHECK(aligned(settings, 1, ticks) ==
        std::vector<row>{{at(1), 1, 10, false}, {at(2), 2, 10, false}, {at(3), 3, 30, false}});
  CHECK(aligned(settings, 0, ticks) == std::vector<row>{{at(1), 1, 10, false}, {at(3), 3, 30, false}});
}

TEST_CASE("a leg that arrives half a minute behind the other changes nothing") {
  std::vector<tick> ticks = ticks_of(ou_samples(2000, 0.1, 1), 0.7);
  for (tick& each : ticks) each.symbol = each.price > 0 && each.time > at(1) ? 1 : 0;
  std::vector<tick> skewed = ticks;
  std::ranges::stable_sort(skewed, {},
                           [](const tick& each) { return each.time + std::chrono::seconds{30 * each.symbol}; });
  const std::vector<row> expected = aligned({}, 64, ticks);
  REQUIRE(expected.size() > 1300);
  CHECK(aligned({}, 64, skewed) == expected);
}

TEST_CASE("one tick feeds its own series and a group's vector samples") {
  class last_samples final : public estimate_sink {
  public:
    void take(const solve_result& solve) override { ++solves[std::string(solve.series)]; }
    std::map<std::string, int> solves;
  } sink;
  engine_settings settings = every_sample();
  settings.composites = {{"AB", {"A", "B"}, settings.defaults}};
  settings.composites[0].settings.fits = {"linear"};
  engine estimator(settings, sink);
  for (int second = 0; second <= 10; ++second) {
    for (const char* const symbol : {"A", "B"}) estimator.push({at(second), 1, estimator.symbol(symbol)});
  }
  CHECK(sink.solves == std::map<std::string, int>{{"A", 10}, {"AB", 10}, {"B", 10}});
}

}  // namespace
}  // namespace tickfit::testing
