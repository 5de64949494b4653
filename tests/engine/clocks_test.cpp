#include "tests/support/recorder.hpp"
#include "tickfit/simulate/paths.hpp"

#include <doctest/doctest.h>
#include <random>

namespace tickfit::testing {
namespace {

using namespace std::chrono_literals;

std::vector<tick> reverting_ticks(std::size_t count, double spacing, std::uint64_t seed) {
  ou_path path({.kappa = 0.02, .mean = 100, .sigma = 0.05}, spacing, seed);
  std::vector<double> prices(count);
  for (double& price : prices) price = path.next();
  return ticks_of(prices, spacing);
}

engine_settings ou_on(std::optional<duration> step, std::size_t window) {
  engine_settings settings;
  settings.defaults.fits = {"ou"};
  settings.defaults.step = step;
  settings.defaults.window = window;
  return settings;
}

double closing(const run_result& result, const std::string& name) {
  return result.estimates.back().parameters.at(name).value_or(quantity{NAN}).value;
}

std::vector<std::string> exact_estimates(const run_result& result) {
  std::vector<std::string> all;
  all.reserve(result.estimates.size());
  for (const recorded& each : result.estimates) all.push_back(each.exact);
  return all;
}

bool is_flagged(const recorded& last) {
  return last.flags.has(flag::clock_jump) || last.flags.has(flag::skipped_ticks);
}

TEST_CASE("a run of wrong times, of any length and offset, costs none of the good ticks after it") {
  for (const duration offset : std::to_array<duration>({10s, 90s, 1h, 24h, 24h * 400})) {
    for (const std::size_t length : {1U, 2U, 5U, 65U, 500U, 5000U}) {
      for (const std::size_t first : {0U, 1000U}) {
        if (first == 0 && std::chrono::seconds{length} + 16s >= offset && length > 5) continue;  // No time shows it.
        CAPTURE(offset.count());
        CAPTURE(length);
        CAPTURE(first);
        std::vector<tick> ticks = reverting_ticks(9000, 1, 1);
        const run_result clean = run(ou_on(1s, 1000), ticks);
        for (tick& each : std::span{ticks}.subspan(first, length)) each.time += offset;
        const run_result result = run(ou_on(1s, 1000), ticks);
        CHECK(result.counts.late == 0);
        CHECK(result.counts.wild_time == length);
        CHECK(result.estimates.back().as_of == clean.estimates.back().as_of);
        CHECK(closing(result, "sigma") == doctest::Approx(closing(clean, "sigma")).epsilon(0.02));
        CHECK(!is_flagged(result.estimates.back()));
        CHECK((length == 1 || std::ranges::any_of(result.estimates, is_flagged)));
      }
    }
  }
}

TEST_CASE("one tick in 5,000 that is a minute ahead changes nothing") {
  std::vector<tick> ticks = reverting_ticks(120'000, 1.0 / 30, 2);
  const run_result clean = run(ou_on(1s, 3600), ticks);
  for (std::size_t i = 4999; i < ticks.size() - 1; i += 5000) ticks[i].time += 60s;
  const run_result result = run(ou_on(1s, 3600), ticks);
  CHECK(result.counts.late == 0);
  CHECK(result.counts.wild_time == 23);
  CHECK(closing(result, "kappa") == doctest::Approx(closing(clean, "kappa")).epsilon(0.02));
  CHECK(closing(result, "sigma") == doctest::Approx(closing(clean, "sigma")).epsilon(0.005));
}

TEST_CASE("ticks that are 50 ms out of order are sorted, and none is lost") {
  const std::vector<tick> ticks = reverting_ticks(20'000, 0.02, 3);
  std::mt19937_64 chance(3);
  std::multimap<timestamp, tick> by_arrival;
  for (const tick& each : ticks) by_arrival.emplace(each.time + std::chrono::microseconds{chance() % 50'000}, each);
  std::vector<tick> arrived;
  for (const auto& [time, each] : by_arrival) arrived.push_back(each);
  const run_result result = run(ou_on(std::nullopt, 10'000), arrived);
  CHECK(result.counts.late + result.counts.repeated + result.counts.wild_time == 0);
  CHECK(closing(result, "sigma") == doctest::Approx(closing(run(ou_on(std::nullopt, 10'000), ticks), "sigma")));
}

TEST_CASE("a morning that is sent again is skipped, also for a symbol that pauses") {
  for (const std::optional<duration> step : {std::optional<duration>{1s}, std::optional<duration>{}}) {
    for (const std::size_t resent : {3U, 40U, 3000U}) {
      std::vector<tick> ticks = reverting_ticks(4000, 1, 4);
      for (std::size_t i = 0; i < ticks.size(); ++i) ticks[i].time += 90s * static_cast<int>(i / 50);
      std::vector<tick> twice(ticks.begin(), ticks.begin() + 3000);
      twice.insert(twice.end(), ticks.begin() + 3000 - static_cast<std::ptrdiff_t>(resent), ticks.end());
      const run_result result = run(ou_on(step, 3600), twice);
      CHECK(exact_estimates(result) == exact_estimates(run(ou_on(step, 3600), ticks)));
      CHECK(result.counts.late + result.counts.repeated == resent);
      CHECK(!is_flagged(result.estimates.back()));
    }
  }
}

TEST_CASE("a resend from before the first tick adds the missed ticks, and none twice") {
  const std::vector<tick> ticks = reverting_ticks(3000, 1, 5);
  std::vector<tick> joined_late(ticks.begin() + 1000, ticks.begin() + 2000);
  joined_late.insert(joined_late.end(), ticks.begin(), ticks.end());
  const recorded last = run(ou_on(std::nullopt, 5000), joined_late).estimates.back();
  CHECK(last.n >= 3000);
  CHECK(last.n <= 3001);
  CHECK(is_flagged(last));
}

TEST_CASE("an estimate is flagged while a notable share of its window's ticks was skipped") {
  std::vector<tick> ticks = reverting_ticks(4000, 1, 6);
  for (std::size_t i = 1000; i < 1500; i += 5) ticks[i].time -= 30500ms;
  const run_result result = run(ou_on(1s, 1000), ticks);
  CHECK(result.counts.late == 100);
  for (const recorded& each : result.estimates) {
    if (each.as_of < at(1000) || each.as_of > at(2700)) CHECK(!each.flags.has(flag::skipped_ticks));
    if (each.as_of > at(1200) && each.as_of < at(2300)) CHECK(each.flags.has(flag::skipped_ticks));
  }
}

TEST_CASE("a thin leg counts from its own tick, as it does with a long max_gap") {
  std::vector<tick> ticks;
  for (const tick& each : reverting_ticks(20'000, 1, 7)) {
    ticks.push_back(each);
    if ((each.time - at(0)) % 480s == 0s) ticks.push_back({each.time, each.price - 50, 1});
  }
  engine_settings by_age = ou_on(1s, 20'000);
  by_age.symbols.clear();
  by_age.composites.push_back({"S", {"A", "B"}, by_age.defaults, composite::spread, {1, -1}});
  engine_settings by_gap = by_age;
  by_age.composites.front().max_age = 600;
  by_gap.composites.front().settings.max_gap = 600;
  const run_result result = run(by_age, ticks);
  CHECK(result.estimates.back().n == 20'000);
  CHECK(result.estimates.back().exact == run(by_gap, ticks).estimates.back().exact);
  for (const recorded& each : result.estimates) {
    if ((each.as_of - at(0)) % 480s == 0s) CHECK(each.newest == doctest::Approx(50));
  }
}

/// Wrong times, repeats and reorderings, at random places.
std::vector<tick> with_faults(std::vector<tick> ticks, std::mt19937_64& chance) {
  const auto up_to = [&chance](double most) {
    return static_cast<std::size_t>(std::exp(std::uniform_real_distribution<>(0, std::log(most))(chance)));
  };
  for (std::size_t faults = up_to(6); faults > 0; --faults) {
    const auto place = ticks.begin() + 100 + static_cast<std::ptrdiff_t>(chance() % (ticks.size() - 1000));
    const auto length = static_cast<std::ptrdiff_t>(up_to(300));
    const std::uint64_t kind = chance() % 4;
    const std::chrono::seconds offset{up_to(1e6)};
    if (kind == 0) std::for_each(place, place + length, [&](tick& each) { each.time += offset; });
    if (kind == 1) std::for_each(place, place + length, [&](tick& each) { each.time -= offset; });
    if (kind == 2) std::shuffle(place, place + std::min<std::ptrdiff_t>(length, 20), chance);
    if (kind != 3) continue;
    const std::vector<tick> again(place, place + length);
    ticks.insert(place + length, again.begin(), again.end());
  }
  return ticks;
}

TEST_CASE("under random faults of the clock, estimates stay within a standard error or are flagged") {
  std::size_t unflagged = 0;
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 chance(seed);
    const bool on_clock = seed % 3 != 0;
    const std::vector<tick> ticks = reverting_ticks(seed % 3 == 1 ? 20'000 : 5000, seed % 3 == 1 ? 0.2 : 1, seed);
    engine_settings settings = ou_on(on_clock ? std::optional<duration>{1s} : std::nullopt, 3600);
    settings.defaults.every = 3600;
    const recorded clean = run(settings, ticks).estimates.back();
    const recorded last = run(settings, with_faults(ticks, chance)).estimates.back();
    CHECK(last.as_of == clean.as_of);
    if (is_flagged(last)) continue;
    ++unflagged;
    for (const char* const name : {"kappa", "sigma"}) {
      const quantity expected = clean.parameters.at(name).value_or(quantity{});
      const double error = expected.se.value_or(0.01 * expected.value);  // sigma has none where moves look unusual
      CHECK(std::abs(last.parameters.at(name).value_or(quantity{}).value - expected.value) <= error);
    }
  }
  CHECK(unflagged > 50);
}

}  // namespace
}  // namespace tickfit::testing
