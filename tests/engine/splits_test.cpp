#include "tests/support/recorder.hpp"
#include "tickfit/simulate/paths.hpp"

#include <doctest/doctest.h>

namespace tickfit::testing {
namespace {

constexpr double seconds_per_day = 86400;
constexpr std::size_t split_day = 1300;

timestamp date_of_row(std::size_t day) {
  return at(seconds_per_day * static_cast<double>(day));
}

/// Daily closes of A, and of a B that tracks it. Before `split_day`, the symbol `splits` stands `ratio` times as high.
std::vector<tick> closes(symbol_id splits, double ratio, bool with_b) {
  ou_path level({.kappa = 0.02, .mean = 100, .sigma = 1}, 1, 1);
  ou_path gap({.kappa = 0.1, .mean = 0, .sigma = 0.3}, 1, 2);
  std::vector<tick> ticks;
  for (std::size_t day = 0; day < 1500; ++day) {
    const double price = level.next();
    for (symbol_id symbol = 0; symbol < (with_b ? 2U : 1U); ++symbol) {
      const double scale = symbol == splits && day < split_day ? ratio : 1;
      ticks.push_back(
          {date_of_row(day), scale * (symbol == 0 ? price : price + gap.next()), symbol, false, tick_kind::daily});
    }
  }
  return ticks;
}

/// Tells of the split when `day` has begun.
std::vector<tick> announced(std::vector<tick> ticks, symbol_id symbol, double ratio, std::size_t day) {
  const auto place = std::ranges::lower_bound(ticks, date_of_row(day), {}, &tick::time);
  ticks.insert(place, {date_of_row(split_day), ratio, symbol, false, tick_kind::split});
  return ticks;
}

engine_settings by_sessions(std::vector<std::string> fits, transform kind = transform::level) {
  engine_settings settings;
  settings.defaults.fits = std::move(fits);
  settings.defaults.step = session_step;
  settings.defaults.window = 500;
  settings.defaults.every = 100;
  settings.defaults.bars = true;
  settings.defaults.transform = kind;
  return settings;
}

/// Grids lie elsewhere after a rebuild, so the estimates agree only to a fraction of their errors.
void check_alike(const recorded& found, const recorded& expected) {
  CHECK(found.status == expected.status);
  CHECK(found.n == expected.n);
  CHECK(!found.flags.has(flag::possible_split));
  CHECK(found.newest == doctest::Approx(expected.newest));
  for (const auto& entry : expected.parameters) {
    const parameter& number = entry.second;
    if (!number || !number->se) continue;
    CAPTURE(entry.first);
    CHECK(std::abs(found.parameters.at(entry.first).value_or(quantity{}).value - number->value) <=
          0.5 * number->se.value_or(0));
  }
}

TEST_CASE("after a split, early or late, every fit is that of adjusted prices") {
  for (const char* const fit :
       {"ou", "cir", "pearson", "density", "transition", "invariant", "hurst", "fou", "memory"}) {
    for (const transform kind : {transform::level, transform::log, transform::log_return}) {
      const recorded expected = run(by_sessions({fit}, kind), closes(0, 1, false)).estimates.back();
      for (const std::size_t told_on : {std::size_t{0}, split_day, split_day + 50}) {
        INFO(std::string(fit), " ", static_cast<int>(kind), " ", told_on);
        check_alike(run(by_sessions({fit}, kind), announced(closes(0, 4, false), 0, 4, told_on)).estimates.back(),
                    expected);
      }
    }
  }
}

TEST_CASE("estimates before a split are in the prices of their time") {
  const run_result result = run(by_sessions({"ou"}), announced(closes(0, 4, false), 0, 4, 0));
  for (const recorded& each : result.estimates)
    CHECK(each.newest == doctest::Approx(each.as_of < date_of_row(split_day) ? 400 : 100).epsilon(0.2));
}

TEST_CASE("a move of a split's size flags the windows that hold it, until a ratio of 1 calls it real") {
  engine_settings settings = by_sessions({"ou"});
  settings.defaults.window = 250;
  std::vector<tick> ticks = closes(0, 4, false);
  for (std::size_t day = 1500; day < 1700; ++day)
    ticks.push_back({date_of_row(day), ticks[day - 100].price, 0, false, tick_kind::daily});
  const run_result unexplained = run(settings, ticks);
  for (const recorded& each : unexplained.estimates) {
    const bool holds_it = each.as_of >= date_of_row(split_day) && each.as_of < date_of_row(split_day + 250);
    CHECK(each.flags.has(flag::possible_split) == holds_it);
  }
  const run_result real = run(settings, announced(ticks, 0, 1, 0));
  for (std::size_t i = 0; i < real.estimates.size(); ++i) {
    CHECK(!real.estimates[i].flags.has(flag::possible_split));
    CHECK(real.estimates[i].exact == unexplained.estimates.at(i).exact);
  }
}

TEST_CASE("a split that the prices do not show is counted, and not applied") {
  const run_result result = run(by_sessions({"ou"}), announced(closes(0, 1, false), 0, 4, 0));
  CHECK(result.counts.unused_splits == 1);
  CHECK(result.estimates.back().exact == run(by_sessions({"ou"}), closes(0, 1, false)).estimates.back().exact);
}

TEST_CASE("a spread keeps its holding through a split of either leg") {
  for (const composite kind : {composite::spread, composite::hedged_spread}) {
    for (const symbol_id splits : {0U, 1U}) {
      engine_settings settings = by_sessions({"ou"});
      settings.symbols.clear();
      settings.composites.push_back({"S", {"A", "B"}, settings.defaults, kind, {1, -1}, 500});
      const recorded expected = run(settings, closes(0, 1, true)).estimates.back();
      settings.composites.front().weights = {1, splits == 0 ? -4 : -0.25};
      check_alike(run(settings, announced(closes(splits, 4, true), splits, 4, 0)).estimates.back(), expected);
    }
  }
}

TEST_CASE("a roll at which both contracts have a price leaves no trace") {
  const std::vector<tick> unrolled = closes(0, 1, false);
  std::vector<tick> ticks;
  for (std::size_t day = 0; day < unrolled.size(); ++day) {
    tick close = unrolled[day];
    const std::size_t rolls_to_come = (1499 - day) / 63;
    close.price -= 1.5 * static_cast<double>(rolls_to_come);
    ticks.push_back(close);
    if (rolls_to_come > 0 && (1499 - day) % 63 == 0)
      ticks.push_back({close.time, close.price + 1.5, 0, false, tick_kind::daily, true});
  }
  check_alike(run(by_sessions({"ou"}), ticks).estimates.back(), run(by_sessions({"ou"}), unrolled).estimates.back());
}

}  // namespace
}  // namespace tickfit::testing
