#include "engine/benchmark_link.hpp"
#include "engine/fit_set.hpp"
#include "engine/spread_combiner.hpp"
#include "tests/support/drifts.hpp"
#include "tests/support/paths.hpp"
#include "tickfit/core/state_archive.hpp"
#include "tickfit/diffusion/cir.hpp"
#include "tickfit/diffusion/ou.hpp"
#include "tickfit/volatility/volatility_alarm.hpp"

#include <set>

namespace tickfit::testing {
namespace {

/// The bits of all that an object shows.
class shown_bits final : public curve_sink {
public:
  void begin_curve(std::string_view /*name*/) override {}
  void column(std::string_view /*name*/, std::span<const double> values) override { add_all(values); }

  void add(double value) { bits.push_back(std::bit_cast<std::uint64_t>(value)); }
  void add(const parameter& number) {
    add(value_of(number));
    if (number)
      add_all(std::array{number->se.value_or(absent), number->low.value_or(absent), number->high.value_or(absent)});
  }
  void add(const outcome& result) {
    bits.insert(bits.end(), {static_cast<std::uint64_t>(result.status), static_cast<std::uint64_t>(result.verdict),
                             std::bit_cast<std::uint64_t>(result.flags), result.n});
  }
  void add_all(const auto& values) {
    for (const auto& each : values) add(each);
  }

  std::vector<std::uint64_t> bits;
};

struct eventful_row {
  std::array<double, 2> legs;
  sample_marks marks;
};

/// Two legs that move together, with stale prices, breaks, runs of bad prints, a leap, a trend that moves every grid, a
/// change of volatility, and a stretch below zero.
std::vector<eventful_row> eventful_rows(std::size_t count) {
  const std::vector<double> common = ou_samples(count, 0.03, 1, {0.3, 0.004, 40, 0.25});
  const std::vector<double> apart = ou_samples(count, 0.2, 2);
  std::mt19937_64 random(3);
  std::vector<eventful_row> rows(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double part = static_cast<double>(i) / static_cast<double>(count);
    const double trend = 600 * std::clamp(part - 0.3, 0.0, 0.1) - (part > 0.8 ? 158 : 0);
    const double level = 100 + trend + common[i] * (part > 0.55 ? 3 : 1) + (i % 410 > 405 ? 90 : 0);
    const bool carried = i > 0 && random() % 10 == 0;
    rows[i].legs = carried ? rows[i - 1].legs : std::array{level, level / 2 + apart[i]};
    rows[i].marks = {i % 350 == 349, i % 900 == 899, carried, random() % 20 == 0, i % 700 == 699};
  }
  return rows;
}

/// Runs two objects side by side. One is saved, loaded into a fresh one and destroyed every few dozen steps.
/// `step(object, i, shown)` must show the same for both.
void check_goes_on_alike(std::size_t steps, const auto& make, const auto& step) {
  std::mt19937_64 random(4);
  const auto unbroken = make();
  auto relay = make();
  for (std::size_t i = 0; i < steps; ++i) {
    if (i == 0 || random() % 30 == 0) {
      std::string bytes;
      state_archive::saving_to(bytes)(*relay);
      relay = make();
      state_archive::loading_from(bytes)(*relay);
    }
    shown_bits expected;
    shown_bits found;
    step(*unbroken, i, expected);
    step(*relay, i, found);
    if (found.bits != expected.bits) FAIL("they differ at step ", i);
  }
}

struct saved_case {
  std::vector<std::string> fits;
  fit_options options = {};
  std::optional<composite> kind = std::nullopt;
  bool bars = false;
  tickfit::transform transform = transform::level;
  std::size_t window = 960;  // it fills its ring, so that an estimator that has lost its state cannot catch up
};

std::vector<saved_case> saved_cases() {
  std::vector<std::string> quick;
  for (const fit_declaration& each : all_fits()) {
    if (each.takes(1) && !each.slow) quick.emplace_back(each.name);
  }
  return {
      {quick},
      {.fits = {"ou", "cir", "transition"}, .bars = true},
      {.fits = {"ou", "density"}, .bars = true, .window = 100},
      {.fits = {"ou", "transition"}, .transform = transform::velocity},
      {{"transition", "hurst", "fou"},
       {{"transition.method", "paper"}, {"hurst.method", "ratio"}, {"fou.method", "likelihood"}}},
      {{"transition", "fou"}, {{"transition.scale", "off"}, {"fou.method", "ergodic"}}},
      {{"hurst"}, {{"hurst.friction", "on"}}},
      {{"linear", "invariant"}, {}, composite::group},
      {{"ou", "density", "transition", "pearson"}, {{"ou.cost", "5bp"}}, composite::hedged_spread},
  };
}

/// A series' description, and the settings that it points to.
class saved_series {
public:
  explicit saved_series(const saved_case& chosen) : window_(chosen.window) {
    const auto legs = std::make_shared<composite_settings>();
    legs->legs = {"a", "b"};
    legs->kind = chosen.kind.value_or(composite::group);
    series_settings& settings = legs->settings;
    settings.fits = chosen.fits;
    settings.options = chosen.options;
    settings.bars = chosen.bars;
    settings.transform = chosen.transform;
    settings.compile_formula = [](std::string_view, std::span<const std::string>) -> std::unique_ptr<drift_function> {
      return std::make_unique<plain_drift>(1, linear_drift);
    };
    info_ = series_info("x", 0, {legs, &settings}, chosen.kind ? legs.get() : nullptr);
  }

  [[nodiscard]] std::unique_ptr<fit_set> make() const {
    return std::make_unique<fit_set>(info_, window_, series_forecasts{});
  }

  void push(fit_set& fits, const eventful_row& row) const {
    fits.push(std::span{row.legs}.first(info_.dimension()), row.marks);
    if (fits.plain() != nullptr) fits.plain()->push(row.legs, row.marks);
  }

private:
  series_info info_;
  std::size_t window_;
};

void show_last_result(fit_set& fits, shown_bits& shown) {
  const solve_result result = fits.result();
  for (const estimate& each : result.estimates) {
    shown.add(each);
    shown.add_all(each.parameters);
  }
  shown.add(result.ring->assess());
  shown.add_all(result.hedge.ratios);
  shown.add_all(result.hedge.margins);
}

TEST_CASE("every fit goes on from a saved state bit for bit, and keeps its last result") {
  const std::vector<eventful_row> rows = eventful_rows(4000);
  std::set<std::string_view> answered;
  for (const saved_case& chosen : saved_cases()) {
    INFO("the case that starts with ", chosen.fits.front(), " and has ", chosen.fits.size(), " fits");
    const saved_series series(chosen);
    check_goes_on_alike(
        rows.size(), [&] { return series.make(); },
        [&](fit_set& fits, std::size_t i, shown_bits& shown) {
          series.push(fits, rows[i]);
          if (i == 2100 && !chosen.kind) fits.restate(0, {.scale = 0.5}, 0, 2000);
          if (i % 47 == 0) fits.solve({});
          if (i % 47 == 20) fits.hold({});
          if (i % 47 == 40) show_last_result(fits, shown);
          if (i % 101 != 100) return;
          fits.refresh();
          for (const estimate& each : fits.estimates()) {
            each.write_curves(shown);
            if (each.status == status::ok) answered.insert(each.fit->name);
          }
        });
  }
  for (const fit_declaration& each : all_fits()) {
    if (!each.slow && !each.has(role::risk)) CHECK_MESSAGE(answered.contains(each.name), std::string(each.name));
  }
}

TEST_CASE("an estimator with a window of its own goes on from a saved state") {
  const std::vector<eventful_row> rows = eventful_rows(3000);
  check_goes_on_alike(
      rows.size(), [] { return std::make_unique<windowed<cir_estimator>>(window_options{500}); },
      [&](windowed<cir_estimator>& cir, std::size_t i, shown_bits& shown) {
        cir.push(rows[i].legs[0], rows[i].marks);
        if (i % 47 != 0) return;
        const cir_estimate fitted = cir.solve();
        shown.add(fitted);
        shown.add_all(std::array{fitted.kappa, fitted.mean, fitted.sigma, fitted.misfit});
      });
}

TEST_CASE("a state that is cut short, or was saved with other options, is refused") {
  windowed<ou_estimator> ou({.window = 500});
  ou.append(ou_samples(700, 0.1, 6));
  std::string bytes;
  state_archive::saving_to(bytes)(ou);
  const auto load = [](std::string_view saved, const window_options& options) {
    windowed<ou_estimator> other(options);
    state_archive::loading_from(saved)(other);
  };
  CHECK_NOTHROW(load(bytes, {.window = 500}));
  CHECK_THROWS_AS(load(bytes, {.window = 501}), std::runtime_error);
  CHECK_THROWS_AS(load(bytes, {.window = 500, .bars = true}), std::runtime_error);
  for (std::size_t size = 0; size < bytes.size(); size += 997)
    CHECK_THROWS_AS(load(std::string_view{bytes}.substr(0, size), {.window = 500}), std::runtime_error);
}

struct watched_volatility {
  void exchange_state(state_archive& archive) { archive(forecaster, alarm, link); }

  volatility_forecaster forecaster;
  volatility_alarm alarm = {};
  benchmark_link link{series_settings{}};
};

TEST_CASE("a volatility forecast, its alarm and its beta go on from a saved state") {
  constexpr std::size_t steps_in_a_day = 78;
  constexpr std::chrono::minutes step{5};
  const std::vector<eventful_row> rows = eventful_rows(40 * steps_in_a_day);
  for (const double horizon : {1, 10}) {
    const auto make = [&] {
      return std::make_unique<watched_volatility>(
          watched_volatility{volatility_forecaster({step, true, true, {horizon}})});
    };
    check_goes_on_alike(rows.size(), make, [&](watched_volatility& watched, std::size_t i, shown_bits& shown) {
      const timestamp midnight{std::chrono::days{20'000 + i / steps_in_a_day}};
      const timestamp time = midnight + std::chrono::hours{9} + step * static_cast<int>(i % steps_in_a_day);
      if (i % 3 != 0) watched.link.see_benchmark(time, 200 + rows[i].legs[1]);
      watched.link.see_tick(time);
      const auto made = watched.forecaster.push({time, rows[i].legs[0], i % steps_in_a_day == 0, false, midnight});
      watched.alarm.push(watched.forecaster, made);
      watched.link.see_move(made, step);
      const volatility_estimate forecast = watched.forecaster.solve();
      const auto [beta, correlation] = watched.link.moves().solve();
      shown.add(forecast);
      shown.add_all(std::array{forecast.annual, forecast.next, forecast.q01, forecast.q99, forecast.shortfall,
                               forecast.session_variance, forecast.session_jumps, forecast.relative, beta,
                               correlation});
      shown.add_all(std::array{watched.forecaster.mix_of_changes().next(), watched.forecaster.next_factor(),
                               watched.alarm.ratio(), watched.alarm.is_on() ? 1.0 : 0.0});
    });
  }
}

TEST_CASE("a spread's weights go on from a saved state") {
  const std::vector<eventful_row> rows = eventful_rows(2000);
  for (const composite kind : {composite::spread, composite::hedged_spread}) {
    const composite_settings spread{"x", {"a", "b"}, {}, kind, {1, -2}, 640};
    check_goes_on_alike(
        rows.size(), [&] { return std::make_unique<spread_combiner>(spread); },
        [&](spread_combiner& combiner, std::size_t i, shown_bits& shown) {
          shown.add(combiner.gross_value());
          if (i == 1000) shown.add(combiner.adjust(1, {.scale = 0.5}).scale);
          shown.add(combiner.combine(rows[i].legs).value_or(absent));
          shown.add_all(combiner.hedge().ratios);
        });
  }
}

TEST_CASE("the drift fit goes on from a saved state, which has none of its tables") {
  std::string method = "likelihood";
  double rate = 0.3;
  SUBCASE("by likelihood") {}
  SUBCASE("by distance") {
    method = "distance";
    rate = 0.05;  // It cannot tell H from a faster pull.
  }
  const std::vector<double> path = ou_samples(1500, rate, 5);
  const saved_series series(
      {{"drift"}, {{"drift.formula", "-theta*x"}, {"drift.bounds", "theta=0.02..0.4"}, {"drift.method", method}}});
  check_goes_on_alike(
      path.size(), [&] { return series.make(); },
      [&](fit_set& fits, std::size_t i, shown_bits& shown) {
        series.push(fits, {{path[i]}, {}});
        if (i + 1 < path.size()) return;
        fits.solve({});
        show_last_result(fits, shown);
        CHECK(fits.estimates().front()["theta"].has_value());
        std::string bytes;
        state_archive::saving_to(bytes)(fits);
        CHECK(bytes.size() < 100'000);
      });
}

}  // namespace
}  // namespace tickfit::testing
