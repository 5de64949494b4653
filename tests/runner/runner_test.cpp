#include "tests/support/drifts.hpp"
#include "tests/support/recorder.hpp"
#include "tickfit/runner/runner.hpp"
#include "tickfit/simulate/paths.hpp"

#include <doctest/doctest.h>
#include <latch>
#include <random>

namespace tickfit::testing {
namespace {

/// Blocks of interleaved ticks of five symbols, with a gap and a retirement among them.
class scripted_market final : public event_source {
public:
  explicit scripted_market(std::size_t events, std::size_t fails_at = SIZE_MAX)
      : events_(events), fails_at_(fails_at) {}

  bool read(event& next) override {
    ++given_;
    if (given_ == fails_at_) throw std::runtime_error("damaged input");
    next = {event::kind::ticks, {}, names_};
    if (given_ == 4) next.what = event::kind::gap;
    if (given_ == 7) next = {event::kind::retirement, {}, std::make_shared<const std::vector<std::string>>(1, "B")};
    for (symbol_id i = 0; i < 500 && next.what == event::kind::ticks; ++i) {
      ++ticks_;
      next.ticks.push_back({at(ticks_ / 4), prices_.next(), i % 5});
    }
    return given_ <= events_;
  }

private:
  name_list names_ =
      std::make_shared<const std::vector<std::string>>(std::vector<std::string>{"A", "B", "C", "D", "E"});
  ou_path prices_{{.kappa = 0.05}, 1, 3};
  std::size_t events_;
  std::size_t fails_at_;
  std::size_t given_ = 0;
  double ticks_ = 0;
};

/// Writes down everything that it is given. `padding` makes each solve's text large.
struct transcript final : result_consumer {
  void prepare(const solve_result& solve, result& made, std::string& text) const override {
    if (solve.series == "C" && solve.seq == fails_at_seq) throw std::length_error("a series failed");
    made.solve = std::make_shared<const solve_record>(solve, false);
    text += std::to_string(solve.seq) + std::string(padding, ' ');
  }
  void take(const result& made, std::string_view text) override {
    std::ostringstream line;
    line << made.variant << made.series->name << static_cast<int>(made.what) << text.substr(0, text.find(' '));
    if (made.solve) line << std::hexfloat << made.solve->estimates.front()["sigma"].value_or(quantity{}).value;
    lines.push_back(line.str());
  }
  void end_round(std::optional<double> /*progress*/, std::uint64_t ticks) override {
    lines.push_back("round " + std::to_string(ticks));
  }

  std::size_t padding = 0;
  std::uint64_t fails_at_seq = 0;
  std::vector<std::string> lines;
};

void run_on(std::size_t threads, scripted_market market, transcript& out) {
  std::vector<engine_settings> variants(2);
  for (engine_settings& each : variants) {
    each.defaults.fits = {"ou"};
    each.defaults.window = 250;
    each.defaults.every = &each == variants.data() ? 3 : 7;
    each.composites.push_back({"CD", {"C", "D"}, each.defaults, composite::spread, {1, -1}});
  }
  const std::unique_ptr<thread_pool> pool = make_pool(threads);
  runner(variants, out, {pool.get()}).run(market);
}

TEST_CASE("results come in the order of one thread, also when they are too large to hold") {
  transcript alone;
  run_on(1, scripted_market(20), alone);
  REQUIRE(alone.lines.size() > 5000);
  for (const std::size_t threads : {2U, 7U}) {
    transcript shared;
    shared.padding = threads == 2 ? 30'000 : 0;
    run_on(threads, scripted_market(20), shared);
    CHECK(shared.lines == alone.lines);
  }
}

/// Several ticks a step of two symbols, with all that can come between two ticks of one step.
std::vector<tick> busy_ticks() {
  std::mt19937_64 random(5);
  ou_path moves{{.kappa = 0.05}, 1, 3};
  std::vector<tick> ticks;
  double seconds = 0;
  double shares = 1;
  while (ticks.size() < 30'000) {
    seconds += static_cast<double>(random() % 4) / 16;  // Some fall on the end of a step, and some are at one time.
    tick next{at(seconds), (100 + moves.next()) / shares, static_cast<symbol_id>(random() % 2)};
    switch (random() % 2000) {
    case 0: seconds += 30'000; break;
    case 1: next.time += std::chrono::hours{1}; break;
    case 2: next.time -= std::chrono::seconds{20}; break;
    case 3: next.after_gap = true; break;
    case 4: next.price = -1; break;
    case 5: next.price = NAN; break;
    case 6: next.after_roll = true; break;
    case 7:
      for (const symbol_id symbol : {0U, 1U}) ticks.push_back({earliest_time, 2, symbol, false, tick_kind::split});
      shares *= 2;
      continue;
    default: break;
    }
    ticks.push_back(next);
  }
  return ticks;
}

class ticks_in_blocks final : public event_source {
public:
  ticks_in_blocks(std::span<const tick> ticks, std::size_t block) : left_(ticks), block_(block) {}

  bool read(event& next) override {
    const std::span<const tick> given = left_.first(std::min(block_, left_.size()));
    next = {event::kind::ticks, {given.begin(), given.end()}, names_};
    left_ = left_.subspan(given.size());
    return !given.empty();
  }

private:
  name_list names_ = std::make_shared<const std::vector<std::string>>(std::vector<std::string>{"A", "B"});
  std::span<const tick> left_;
  std::size_t block_;
};

TEST_CASE("ticks that cross to a worker as one task a step give what they give one by one") {
  struct exact_lines final : result_consumer {
    void prepare(const solve_result& solve, result& /*made*/, std::string& text) const override {
      recorder one;
      one.take(solve);
      text += one.estimates.front().exact + std::to_string(solve.time.time_since_epoch().count());
      for (const flag each : {flag::gap, flag::possible_split}) text += solve.has(each) ? '+' : '-';
    }
    void take(const result& /*made*/, std::string_view text) override { lines.emplace_back(text); }

    std::vector<std::string> lines;
  };
  const std::vector<tick> ticks = busy_ticks();
  for (const transform change : {transform::level, transform::log}) {
    std::vector<engine_settings> settings(1);
    series_settings& series = settings.front().defaults;
    series.fits = {"ou"};
    series.step = std::chrono::seconds{1};
    series.window = 250;
    series.every = 10;
    series.transform = change;
    const auto lines_of = [&](std::size_t threads, std::size_t block) {
      exact_lines out;
      ticks_in_blocks source(ticks, block);
      const std::unique_ptr<thread_pool> pool = make_pool(threads);
      runner(settings, out, {pool.get()}).run(source);
      return out.lines;
    };
    const std::vector<std::string> one_by_one = lines_of(1, 1000);
    REQUIRE(one_by_one.size() > 400);
    CHECK(lines_of(2, 37) == one_by_one);
    CHECK(lines_of(3, 10'000) == one_by_one);
  }
}

TEST_CASE("a failure of the input or of a series ends every run at the same result") {
  for (const bool of_input : {true, false}) {
    std::vector<std::vector<std::string>> runs;
    for (const std::size_t threads : {1U, 3U}) {
      transcript out;
      out.fails_at_seq = of_input ? 0 : 400;
      CHECK_THROWS_WITH(run_on(threads, scripted_market(20, of_input ? 19 : 0), out),
                        doctest::String(of_input ? "damaged input" : "a series failed"));
      runs.push_back(out.lines);
    }
    CHECK(runs[0].size() > 1000);
    CHECK(runs[0] == runs[1]);
  }
}

TEST_CASE("a slow series that hangs holds up no other, and the ticks that it loses are counted and flagged") {
  struct hanging final : result_consumer {
    void prepare(const solve_result& solve, result& made, std::string& /*text*/) const override {
      if (solve.series == "SLOW") released.wait();
      made.solve = std::make_shared<const solve_record>(solve, false);
    }
    void take(const result& made, std::string_view /*text*/) override {
      if (made.solve) latest[made.series->name] = made.solve;
    }
    std::latch released{1};
    std::map<std::string, std::shared_ptr<const solve_record>> latest;
  } out;
  engine_settings settings;
  settings.defaults.fits = {"ou"};
  settings.defaults.window = 250;
  settings.defaults.every = 10;
  series_settings& slow = settings.rules.emplace_back(symbol_rule{"SLOW", settings.defaults}).settings;
  slow.fits = {"drift"};
  slow.options = {{"drift.formula", "-theta*x"}, {"drift.bounds", "theta=0.05..1"}};
  slow.compile_formula = [](std::string_view, std::span<const std::string>) -> std::unique_ptr<drift_function> {
    return std::make_unique<plain_drift>(
        1, [](const drift_point& x, const drift_point& theta) { return drift_point{-theta[0] * x[0], 0}; });
  };
  runner live({&settings, 1}, out, {.wake = [] {}});
  live.set_policy(solve_policy::all);
  engine& estimator = live.first_engine();
  const auto push = [&](std::string_view symbol, double second) {
    estimator.push({at(second), 100 + std::fmod(second, 3), estimator.symbol(symbol)});
  };
  for (int second = 0; second < 20; ++second) push("SLOW", second);
  live.collect();
  for (int i = 0; i < 2'200'000; ++i) push("SLOW", 20);
  for (int second = 0; second < 20; ++second) push("PLAIN", second);
  live.collect();
  CHECK_FALSE(live.full());
  CHECK(out.latest.contains("PLAIN"));
  CHECK(live.skipped().ticks + live.queued() == 2'200'020);
  CHECK(live.skipped().ticks > 0);
  CHECK(live.delay().slow > duration::zero());

  out.released.count_down();
  live.drain();
  for (int second = 21; second < 40; ++second) push("SLOW", second);
  live.drain();
  CHECK(out.latest.at("SLOW")->has(flag::gap));
}

TEST_CASE("a record outlives its engine") {
  struct keeper final : estimate_sink {
    void take(const solve_result& solve) override { last = std::make_unique<solve_record>(solve, true); }
    std::unique_ptr<solve_record> last;
  } sink;
  {
    engine estimator(every_sample(), sink);
    const symbol_id symbol = estimator.symbol("a name too long for a short string");
    for (int i = 0; i <= 300; ++i) estimator.push({at(i), static_cast<double>(i % 17), symbol});
    estimator.finish();
  }
  CHECK(sink.last->series == "a name too long for a short string");
  CHECK(sink.last->last == 300 % 17);
  CHECK(sink.last->estimates.front()["q50"].value_or(quantity{}).value == doctest::Approx(8).epsilon(0.05));
  CHECK(sink.last->estimates.front().curves.front().columns.front().values.size() > 50);
}

}  // namespace
}  // namespace tickfit::testing
