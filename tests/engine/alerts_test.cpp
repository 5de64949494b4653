#include "tests/support/recorder.hpp"
#include "tickfit/simulate/paths.hpp"

#include <doctest/doctest.h>

namespace {

using namespace tickfit;
using namespace tickfit::testing;

struct alert_recorder final : estimate_sink {
  void take(const solve_result& /*solve*/) override {}
  bool wants(std::uint64_t /*seq*/) override { return solves; }
  void alerted(const alert& change) override {
    changes.push_back(std::string(change.name()) + (change.on ? " on" : " off"));
    times.push_back(change.time);
  }

  bool solves = true;
  std::vector<std::string> changes;
  std::vector<timestamp> times;
};

/// It reverts for 3,000 samples, and then walks.
std::vector<double> reverting_then_walking() {
  ou_path reverting({0.1, 100, 1}, 1, 4);
  ou_path walk({0, 100, 1}, 1, 5);
  std::vector<double> prices(7000);
  for (std::size_t i = 0; i < prices.size(); ++i) prices[i] = i < 3000 ? reverting.next() : walk.next();
  return prices;
}

}  // namespace

TEST_CASE("reversion is told once on and once off, whether or not solves are shed") {
  engine_settings settings;
  settings.defaults.window = 1000;
  settings.defaults.alert_rules = {{"quick", "ou", "half_life", false, false, 15, 30}};
  alert_recorder all;
  alert_recorder shedding;
  shedding.solves = false;
  for (alert_recorder* const sink : {&all, &shedding}) {
    engine estimator(settings, *sink);
    estimator.symbol("A");
    estimator.push(ticks_of(reverting_then_walking()));
  }
  CHECK(std::ranges::count(all.changes, "reversion on") == 1);
  CHECK(std::ranges::count(all.changes, "reversion off") == 1);
  CHECK(std::ranges::count(all.changes, "quick on") == std::ranges::count(all.changes, "quick off"));
  CHECK(all.times.front() < at(1000));
  CHECK(shedding.changes == all.changes);
  CHECK(shedding.times == all.times);
}

TEST_CASE("a series that is retired or sampled afresh turns its alerts off, and one with a new window keeps them") {
  engine_settings settings;
  alert_recorder sink;
  engine estimator(settings, sink);
  for (const char* const name : {"A", "B", "C"}) {
    const symbol_id id = estimator.symbol(name);
    for (tick each : ticks_of(std::span<const double>{reverting_then_walking()}.first(1000))) {
      each.symbol = id;
      estimator.push(each);
    }
  }
  CHECK(sink.changes == std::vector<std::string>(3, "reversion on"));
  sink.changes.clear();
  estimator.retire("A");
  settings.rules = {{"B", settings.defaults}};
  settings.rules.front().settings.transform = transform::log;
  settings.defaults.window = 500;
  estimator.reconfigure(settings);
  CHECK(sink.changes ==
        std::vector<std::string>{"reversion off", "reversion off", "reversion on"});  // C restates its own.
  CHECK(estimator.symbol_names() == std::vector<std::string>{"B", "C"});
}
