#include "bench/accuracy/markets.hpp"
#include "bench/accuracy/page.hpp"
#include "tickfit/engine/engine.hpp"

#include <cmath>
#include <fmt/core.h>
#include <numbers>

namespace tickfit::study {
namespace {

struct tape_kind {
  std::string name;
  market_noise noise = {};
  bool heavy_tails = false;
  bool is_bars = false;
};

/// Shocks of unit variance, which grow by `factor` from the sample `change` on; reversion begins there too.
struct regimes {
  std::size_t samples;
  std::size_t change = 0;
  double factor = 1;
  double kappa = 0;
};

/// The samples at which each kind turned on.
class onsets final : public estimate_sink {
public:
  onsets(const tape_kind& kind, std::size_t window, const regimes& path, std::uint64_t seed) {
    engine_settings settings;
    settings.defaults.fits = {"ou"};
    settings.defaults.step.reset();
    settings.defaults.window = window;
    settings.defaults.bars = kind.is_bars;
    engine estimator(settings, *this);
    estimator.symbol("A");
    std::mt19937_64 random(seed);
    std::normal_distribution<double> normal;
    std::student_t_distribution<double> heavy(3);
    noisy_tape tape(kind.noise, seed);
    double level = 0;
    double anchor = 0;
    for (std::size_t i = 0; i < path.samples; ++i) {
      const double shock = kind.heavy_tails ? heavy(random) / std::numbers::sqrt3 : normal(random);
      anchor = i < path.change ? level : anchor;
      level += i < path.change ? shock : path.factor * shock - path.kappa * (level - anchor);
      estimator.push({timestamp{std::chrono::seconds{i}}, tape.print(market_path::level + level)});
    }
  }

  [[nodiscard]] double count(alert_kind kind) const { return static_cast<double>(samples_.count(kind)); }

  /// Infinite if it never turned on after `change`.
  [[nodiscard]] double delay(alert_kind kind, std::size_t change) const {
    for (auto [each, end] = samples_.equal_range(kind); each != end; ++each) {
      if (each->second >= change) return static_cast<double>(each->second - change);
    }
    return INFINITY;
  }

private:
  void take(const solve_result& /*solve*/) override {}
  void alerted(const alert& change) override {
    if (change.on) samples_.emplace(change.kind, change.time.time_since_epoch() / std::chrono::seconds{1});
  }

  std::multimap<alert_kind, std::size_t> samples_;
};

std::string median_delay(const tape_kind& kind, std::size_t window, alert_kind alert, const regimes& path) {
  constexpr std::uint64_t runs = 201;
  std::vector<double> delays;
  delays.reserve(runs);
  for (std::uint64_t seed = 0; seed < runs; ++seed)
    delays.push_back(onsets(kind, window, path, seed).delay(alert, path.change));
  std::ranges::sort(delays);
  return std::isinf(delays[runs / 2]) ? "missed" : fmt::format("{:.0f}", delays[runs / 2]);
}

/// When the volatility alert turned on.
class alarm_times final : public estimate_sink {
public:
  alarm_times(const market_path& made, duration step) {
    engine_settings settings;
    settings.defaults.fits = {"density"};
    settings.defaults.step = step;
    settings.defaults.every = UINT32_MAX;
    engine estimator(settings, *this);
    estimator.symbol("A");
    estimator.push(made.ticks);
  }

  std::vector<timestamp> times;

private:
  void take(const solve_result& /*solve*/) override {}
  void alerted(const alert& change) override {
    if (change.on && change.kind == alert_kind::volatility) times.push_back(change.time);
  }
};

void study_alarms_by_day(page& out) {
  constexpr std::size_t days = 10;
  constexpr std::uint64_t runs = 40;
  constexpr std::array<duration, 3> steps{std::chrono::seconds{1}, std::chrono::minutes{1}, std::chrono::minutes{5}};
  out.text(
      "False `volatility` alerts in the first ten days of a market whose volatility is three times midday's at the "
      "open,\nas a mean of 40 runs.");
  out.header({"", "step 1 s", "1 min", "5 min"});
  const market plain{.seconds = days * market{}.day, .u_shape = true, .gap = 100};
  market busy = plain;
  busy.rate = 2;
  busy.clustered = true;
  busy.bounce = 1;
  market thin = busy;
  thin.rate = 0.2;
  thin.bounce = thin.price_step = 2;
  for (const auto& [name, made] : {std::pair{"a price each second", plain},
                                   {"2 clustered trades a second, bounce ±1", busy},
                                   {"0.2 of them, bounce ±2, price step 2", thin}}) {
    std::array<double, steps.size()> alarms{};
    for (std::uint64_t seed = 0; seed < runs; ++seed) {
      const market_path trades = simulate(made, seed);
      for (std::size_t i = 0; i < steps.size(); ++i)
        alarms[i] += static_cast<double>(alarm_times(trades, steps[i]).times.size()) / runs;
    }
    out.row(
        {name, fmt::format("{:.2f}", alarms[0]), fmt::format("{:.2f}", alarms[1]), fmt::format("{:.2f}", alarms[2])});
  }
}

}  // namespace

void study_alerts(page& out) {
  using enum alert_kind;
  constexpr std::uint64_t runs = 50;
  constexpr std::size_t windows_per_run = 20;
  out.text("## Alerts");
  out.text("Random walks with unit shocks, solved every 30 samples. False alarms are per window length, over 1,000 of "
           "those. Delays are\n"
           "medians of 201 runs, in samples: after volatility doubles or triples, and after reversion sets in with "
           "kappa × window = 50.\n"
           "*Thin* is the share of runs that said so. Bounce keeps its size, so in its rows the printed moves change "
           "far less.");
  out.header({"", "window", "false: volatility", "reversion", "delay: doubling", "tripling", "reversion", "thin"});
  const std::vector<tape_kind> kinds{
      {"Gaussian"},
      {"t(3) shocks", {}, true},
      {"Gaussian bars", {}, false, true},
      {"t(3) bars", {}, true, true},
      {"1% of prints ±10", {.bad_print_share = 0.01, .bad_print_size = 10}},
      {"bounce ±1", {.bounce = 1}},
      {"price step 1.5 (50% zeros)", {.price_step = 1.5}},
      {"price step 8 (90% zeros)", {.price_step = 8}},
  };
  for (const tape_kind& kind : kinds) {
    const std::size_t window = kind.is_bars ? 1000 : 3600;
    std::map<alert_kind, double> alarms;
    for (std::uint64_t seed = 0; seed < runs; ++seed) {
      const onsets calm(kind, window, {window * windows_per_run}, seed);
      for (const alert_kind each : {volatility, reversion}) alarms[each] += calm.count(each) / (runs * windows_per_run);
      alarms[thin] += std::min(1.0, calm.count(thin)) / runs;
    }
    const auto delay = [&](alert_kind alert, std::size_t after, double factor, double kappa) {
      return median_delay(kind, window, alert, {2 * window + after, 2 * window, factor, kappa});
    };
    out.row({kind.name, fmt::format("{}", window), fmt::format("{:.3f}", alarms[volatility]),
             fmt::format("{:.3f}", alarms[reversion]), delay(volatility, window / 2, 2, 0),
             delay(volatility, window / 2, 3, 0), delay(reversion, 2 * window, 1, 50 / static_cast<double>(window)),
             percent(alarms[thin])});
  }
  study_alarms_by_day(out);
}

}  // namespace tickfit::study
