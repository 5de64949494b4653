#include "tests/support/paths.hpp"
#include "tests/support/recorder.hpp"

namespace tickfit::testing {
namespace {

using namespace std::chrono_literals;

/// All that each series says, to the last bit, but for what it restates.
struct transcript final : estimate_sink {
  void take(const solve_result& solve) override {
    recorder copy;
    copy.take(solve);
    for (const recorded& each : copy.estimates) {
      latest[each.series] = each;
      if (each.flags.has(flag::restored)) continue;
      std::string line = each.exact + ' ' + std::to_string(each.seq) + ' ' + text_of(each.time);
      for (const flag mark : {flag::gap, flag::possible_split, flag::clock_jump, flag::skipped_ticks})
        line += each.flags.has(mark) ? '1' : '0';
      lines[each.series].push_back(line);
    }
  }
  void alerted(const alert& change) override {
    if (change.restored) return;
    alerts.push_back(std::string(change.name()) + (change.on ? " on" : " off"));
    lines[std::string(change.series)].push_back(alerts.back() + text_of(change.time));
  }
  void marked(const mark& present) override {
    lines[std::string(present.series)].push_back(std::to_string(std::bit_cast<std::uint64_t>(present.z.value_or(0))));
  }
  static std::string text_of(timestamp time) { return std::to_string(time.time_since_epoch().count()); }

  std::map<std::string, std::vector<std::string>> lines;
  std::map<std::string, recorded> latest;
  std::vector<std::string> alerts;
};

/// A and B share a trend, and C has nights, a split, a wild time and a late tick.
event rough_market(double spacing) {
  constexpr std::size_t length = 1500;
  event market{.names = std::make_shared<const std::vector<std::string>>(std::vector<std::string>{"A", "B", "C"})};
  const std::vector<double> trend = ou_samples(length, 0, 9);
  for (symbol_id symbol = 0; symbol < 3; ++symbol) {
    const std::vector<double> own = ou_samples(length, 0.1, symbol);
    for (std::size_t i = 0; i < length; ++i) {
      const std::size_t nights = i / 400;
      const double time = spacing * (static_cast<double>(i) + 0.2 * symbol) + 86'400.0 * static_cast<double>(nights);
      const double price = (500 + own[i] + (symbol < 2 ? trend[i] : 0)) / (symbol == 2 && i >= 800 ? 4 : 1);
      market.ticks.push_back({at(time), price, symbol});
    }
  }
  std::ranges::stable_sort(market.ticks, {}, &tick::time);
  market.ticks[1700].time += 1000h;
  market.ticks[2903].time -= 1h;
  market.ticks[3100].after_gap = true;
  return market;
}

event stretch_of(const event& market, std::size_t first, std::size_t end) {
  const auto ticks = std::span{market.ticks}.subspan(first, end - first);
  return {.ticks = {ticks.begin(), ticks.end()}, .names = market.names};
}

engine_settings desk(std::optional<duration> step = 1s, transform kind = transform::level) {
  engine_settings settings;
  settings.defaults.fits = {"density", "transition", "volatility", "ou"};
  settings.defaults.window = 400;
  settings.defaults.every = 40;
  settings.defaults.step = step;
  settings.defaults.transform = kind;
  settings.defaults.mark = 5s;
  settings.defaults.alert_rules = {{"far", "ou", "z", true, true, 1.5, 0.5}};
  settings.composites = {{"hedged", {"A", "B"}, settings.defaults, composite::hedged_spread, {}, 300},
                         {"fixed", {"A", "C"}, settings.defaults, composite::spread, {1, -1}}};
  settings.rules = {{"B", settings.defaults}};
  settings.rules[0].settings.options["volatility.benchmark"] = "A";
  return settings;
}

engine_settings desk_on_bars() {
  engine_settings settings = desk(session_step);
  for (series_settings* const each : {&settings.defaults, &settings.rules[0].settings, &settings.composites[0].settings,
                                      &settings.composites[1].settings}) {
    each->bars = true;
    each->every = 1;
    each->refit = 23;
  }
  return settings;
}

double kappa_of(const recorded& each) {
  return each.parameters.at("kappa").value_or(quantity{}).value;
}

event restart_under(const engine_settings& settings) {
  return {event::kind::restart, {}, {}, std::make_shared<const engine_settings>(settings)};
}

void check_exact_restart(const engine_settings& settings, const event& market, std::size_t cut) {
  constexpr std::size_t ticks_between_saves = 37;
  transcript unbroken;
  auto first = std::make_unique<engine>(settings, unbroken);
  first->apply(stretch_of(market, 0, cut));
  const engine_snapshot saved = first->begin_snapshot();
  std::vector<series_snapshot> series;
  std::size_t reached = cut;
  for (const std::size_t index : saved.series) {
    series.push_back(first->save_series(index).get());
    first->apply(stretch_of(market, reached, reached + ticks_between_saves));
    reached += ticks_between_saves;
  }
  unbroken.lines.clear();
  first->apply(stretch_of(market, reached, market.ticks.size()));
  first.reset();

  transcript restarted;
  engine second(settings, restarted);
  second.load(saved);
  for (series_snapshot& each : series) second.load_series(std::move(each));
  second.apply(stretch_of(market, cut, reached));
  second.apply({event::kind::resume});
  second.apply({event::kind::restored});
  restarted.lines.clear();
  second.apply(stretch_of(market, reached, market.ticks.size()));
  REQUIRE(unbroken.lines.size() == 5);
  for (const auto& [name, lines] : unbroken.lines) CHECK_MESSAGE(restarted.lines[name] == lines, name, " at ", cut);
}

TEST_CASE("an engine that is saved while it goes on is loaded to the last bit") {
  for (const std::size_t cut : {2U, 1650U, 2390U, 2880U}) check_exact_restart(desk(), rough_market(1), cut);
  check_exact_restart(desk(std::nullopt, transform::log), rough_market(1), 2500);
  check_exact_restart(desk(1s, transform::log_return), rough_market(1), 2500);
  check_exact_restart(desk(session_step), rough_market(86'400), 2500);
  check_exact_restart(desk_on_bars(), rough_market(86'400), 2500);
}

TEST_CASE("between refits, a restart restates the very estimates that were last published") {
  transcript before;
  engine first(desk_on_bars(), before);
  first.apply(stretch_of(rough_market(86'400), 0, 2000));
  const engine_snapshot saved = first.begin_snapshot();
  transcript after;
  engine second(desk_on_bars(), after);
  second.load(saved);
  for (const std::size_t index : saved.series) second.load_series(first.save_series(index).get());
  second.apply({event::kind::resume});
  second.apply({event::kind::restored});
  REQUIRE(before.latest.size() == 5);
  for (const auto& [name, last] : before.latest) {
    CHECK(after.latest[name].flags.has(flag::restored));
    CHECK(after.latest[name].exact == last.exact);
  }
}

TEST_CASE("a fit that nobody read has its whole window when it is loaded") {
  struct reads_nothing final : estimate_sink {
    void take(const solve_result& /*solve*/) override {}
    fit_use use_of(const series_info& /*series*/, std::size_t /*place*/) override { return {.is_read = false}; }
  };
  engine_settings settings;
  settings.defaults = desk().defaults;
  settings.defaults.fits = {"density"};
  settings.defaults.alert_rules.clear();
  const event market = rough_market(1);
  const auto median_after_loading_from = [&](estimate_sink& sink) {
    engine first(settings, sink);
    first.apply(stretch_of(market, 0, 2000));
    const engine_snapshot saved = first.begin_snapshot();
    transcript after;
    engine second(settings, after);
    second.load(saved);
    for (const std::size_t index : saved.series) second.load_series(first.save_series(index).get());
    second.apply({event::kind::resume});
    second.apply({event::kind::restored});
    return after.latest.at("A").parameters.at("q50").value_or(quantity{}).value;
  };
  transcript reader;
  const double median = median_after_loading_from(reader);
  REQUIRE(median > 400);
  reads_nothing idle;
  CHECK(std::abs(median_after_loading_from(idle) - median) < 0.05);
}

TEST_CASE("a change of alerts changes no estimate, and a mistake that is taken back loses no window") {
  const event market = rough_market(1);
  const auto run_through = [&](const std::vector<engine_settings>& changes) {
    transcript sink;
    engine estimator(desk(), sink);
    estimator.apply(stretch_of(market, 0, 3000));
    for (const engine_settings& each : changes) estimator.reconfigure(each);
    estimator.apply(stretch_of(market, 3000, market.ticks.size()));
    return sink;
  };
  transcript unbroken = run_through({});
  engine_settings with_rule = desk();
  with_rule.defaults.alert_rules.push_back({"never", "ou", "kappa", true, false, 1e9, 1e9});
  with_rule.composites[0].settings = with_rule.defaults;
  CHECK(run_through({with_rule}).lines == unbroken.lines);

  engine_settings mistyped = desk();
  mistyped.symbols = {"a*"};
  mistyped.composites.clear();
  mistyped.rules.clear();
  transcript corrected = run_through({mistyped, desk()});
  for (const auto& [name, last] : unbroken.latest) {
    CHECK(corrected.latest[name].seq == last.seq);
    CHECK(corrected.latest[name].n == last.n);
    CHECK(kappa_of(corrected.latest[name]) == doctest::Approx(kappa_of(last)).epsilon(0.01));
  }
}

TEST_CASE("a new fit and a shorter window have the samples that were there") {
  const event market = rough_market(1);
  engine_settings plain = desk();
  plain.defaults.fits = {"ou"};
  engine_settings changed = desk();
  changed.defaults.window = 300;
  changed.defaults.fits = {"transition", "volatility", "ou"};
  transcript sink;
  engine estimator(plain, sink);
  estimator.apply(stretch_of(market, 0, 1100));
  estimator.reconfigure(changed);
  const recorded restated = sink.latest["A"];
  CHECK(restated.flags.has(flag::restored));
  CHECK(restated.n == 300);

  transcript all_along;
  engine other(changed, all_along);
  other.apply(stretch_of(market, 0, 1100));
  other.restate();
  CHECK(kappa_of(restated) > 0);
  CHECK(kappa_of(restated) == doctest::Approx(kappa_of(all_along.latest["A"])).epsilon(0.05));
}

TEST_CASE("stored samples alone fill every window, and a move that may be a split stays flagged") {
  for (const transform kind : {transform::level, transform::log, transform::log_return, transform::absolute_return}) {
    const event market = rough_market(1);
    transcript before;
    engine first(desk(1s, kind), before);
    first.apply(stretch_of(market, 0, 3000));
    first.restate();

    transcript after;
    engine second(desk(1s, kind), after);
    second.apply(restart_under(desk(1s, kind)));
    for (const std::size_t index : first.begin_snapshot().series) {
      second.apply({.what = event::kind::samples,
                    .older = std::make_shared<const stored_series>(first.save_series(index).get().stored)});
    }
    second.apply(stretch_of(market, 2950, 3000));  // These give no sample twice.
    second.apply({event::kind::restored});
    for (const auto& [name, last] : before.latest) {
      CAPTURE(name);
      const recorded& refilled = after.latest[name];
      CHECK(refilled.seq == last.seq);
      CHECK(refilled.as_of == last.as_of);
      CHECK(refilled.flags.has(flag::possible_split) == last.flags.has(flag::possible_split));
      if (name == "hedged") continue;  // Its holding is worked out again.
      CHECK(refilled.n == last.n);
      CHECK(refilled.newest == last.newest);
      CHECK(refilled.status == last.status);
    }
    CHECK(after.latest["C"].flags.has(flag::possible_split));
  }
}

TEST_CASE("a retired symbol that comes back has its window") {
  const event market = rough_market(1);
  engine_settings settings;
  settings.defaults.fits = {"ou"};
  settings.defaults.window = 1000;
  transcript sink;
  engine estimator(settings, sink);
  estimator.apply(stretch_of(market, 0, 3300));
  estimator.retire("A");
  CHECK(estimator.series_count() == 2);
  const std::uint64_t seq = sink.latest["A"].seq;
  estimator.apply(stretch_of(market, 3300, 3400));
  CHECK(sink.latest["A"].seq == seq + 1);
  CHECK(sink.latest["A"].n == 1000);
}

}  // namespace
}  // namespace tickfit::testing
