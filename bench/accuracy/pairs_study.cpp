#include "bench/accuracy/markets.hpp"
#include "bench/accuracy/page.hpp"

#include <cmath>
#include <numbers>
#include <random>

namespace tickfit::study {
namespace {

/// Two legs of 1,000 bars. The second's steps have a deviation of 1, and the first is `hedge` times it plus a spread.
struct bar_pair {
  const char* name;
  double hedge = market_path::hedge;
  double spread_step = 0.5;
  bool garch = false;      ///< with t(4) shocks
  double calming = 1;      ///< volatility falls by this factor halfway
  bool geometric = false;  ///< the legs' steps are 5% of their prices
  bool flipped = false;    ///< each 100 runs share their steps' sizes, and differ in their signs
  double bounce = 0;
  double bad_prints = 0;  ///< the share that are off by 10
};

std::vector<double> leg_steps(const bar_pair& made, std::size_t count, std::mt19937_64& sizes) {
  constexpr std::size_t run_in = 500;
  std::normal_distribution<double> normal;
  std::student_t_distribution<double> student(4);
  std::vector<double> steps(run_in + count);
  double variance = 1;
  for (double& step : steps) {
    step = made.garch ? std::sqrt(variance / 2) * student(sizes) : normal(sizes);
    variance = 0.02 + 0.88 * variance + 0.1 * step * step;
  }
  for (double& step : std::span{steps}.last(count / 2)) step /= made.calming;
  return {steps.begin() + run_in, steps.end()};
}

std::vector<tick> draw_pair(const bar_pair& made, double kappa, std::uint64_t seed) {
  constexpr std::size_t count = 1000;
  constexpr std::uint64_t flips_per_path = 100;
  std::mt19937_64 sizes(made.flipped ? seed / flips_per_path : seed);
  std::mt19937_64 dice(~seed);
  const auto sign = [&dice] { return (dice() & 1U) != 0 ? 1.0 : -1.0; };
  const std::vector<double> common = leg_steps(made, count, sizes);
  const std::vector<double> own = leg_steps(made, count, sizes);
  double walk = 0;
  double spread = kappa > 0 ? made.spread_step * std::normal_distribution<double>()(dice) / std::sqrt(2 * kappa) : 0;
  std::vector<tick> ticks;
  ticks.reserve(2 * count);
  for (std::size_t i = 0; i < count; ++i) {
    const double flip = made.flipped ? sign() : 1;
    walk += flip * common[i];
    spread = std::exp(-kappa) * spread + flip * made.spread_step * own[i];
    for (const symbol_id leg : {0U, 1U}) {
      const double level = leg == 0 ? made.hedge * walk + spread : walk;
      double price = (made.geometric ? std::exp(0.05 * level) : level) + made.bounce * sign();
      if (std::bernoulli_distribution(made.bad_prints)(dice)) price += 10 * sign();
      ticks.push_back({timestamp{std::chrono::seconds{i}}, price, leg});
    }
  }
  return ticks;
}

fitted fit_pair(std::span<const tick> ticks, bool bars) {
  engine_settings settings;
  settings.symbols.clear();
  series_settings& series = settings.defaults;
  series.fits = {"ou"};
  series.window.reset();
  series.bars = bars;
  if (bars) series.step.reset();
  settings.composites = {{"spread", {"0", "1"}, series, composite::hedged_spread}};
  return run_engine(ticks, settings);
}

/// `fit_at` takes kappa and a seed. A `kappa` of 0 leaves only the false verdicts.
template <class Fit> void pair_row(page& out, const std::string& name, double kappa, Fit fit_at) {
  constexpr std::uint64_t runs = 2000;
  double false_verdicts = 0;
  for (std::uint64_t seed = 0; seed < runs; ++seed)
    false_verdicts += fit_at(0.0, seed).verdict == verdict::reverting ? 1 : 0;
  if (kappa == 0) {
    out.row({name, percent(false_verdicts / runs), "", "", "", ""});
    return;
  }
  double found = 0;
  tally ratio(market_path::hedge);
  tally rate(kappa);
  for (std::uint64_t seed = runs; seed < 2 * runs; ++seed) {
    const fitted estimate = fit_at(kappa, seed);
    found += estimate.verdict == verdict::reverting ? 1 : 0;
    ratio.add(estimate, "hedge_ratio");
    rate.add(estimate, "kappa");
  }
  out.row({name, percent(false_verdicts / runs), percent(found / runs), percent(ratio.coverage()),
           percent(rate.coverage()), digits(1 + rate.bias() / kappa)});
}

}  // namespace

void study_pairs(page& out) {
  out.text("## Spreads with estimated weights");
  out.text("Two legs, 2,000 runs each way. *False verdicts* are on legs whose spread is a random walk. In the other "
           "columns it reverts,\nwith a half-life of 20 in 1,000 bars. Steps have a deviation of 1 in the second leg, "
           "and 0.5 in the spread. The ratio is 0.8.");
  const std::vector<std::string> columns{"",      "false verdicts",      "found", "coverage: ratio",
                                         "kappa", "kappa over the truth"};
  out.header(columns);
  for (const bar_pair& made : {bar_pair{.name = "independent legs", .hedge = 0, .spread_step = 1},
                               {.name = "correlated legs"},
                               {.name = "GARCH-t", .garch = true},
                               {.name = "GARCH-t, signs flipped", .garch = true, .flipped = true},
                               {.name = "volatility falls threefold", .calming = 3},
                               {.name = "geometric, 5% a bar", .geometric = true},
                               {.name = "bounce ±1", .bounce = 1},
                               {.name = "bounce ±3", .bounce = 3},
                               {.name = "1% bad prints, ±10", .bad_prints = 0.01}}) {
    const bool can_revert = made.hedge != 0 && !made.geometric && !made.flipped;
    pair_row(out, made.name, can_revert ? std::numbers::ln2 / 20 : 0,
             [&made](double kappa, std::uint64_t seed) { return fit_pair(draw_pair(made, kappa, seed), true); });
  }
  out.text("The same on an hour of ticks, sampled each second, with a half-life of 72 s. The second leg is three times "
           "as volatile as\nthe spread, and the legs trade at their own times.");
  out.header(columns);
  for (const auto& [name, legs] :
       {std::pair{"a trade each second", market{}},
        {"a trade in 2 s", {.rate = 0.5}},
        {"a trade in 10 s", {.rate = 0.1}},
        {"a trade in 2 s, bounce ±1", {.rate = 0.5, .bounce = 1}},
        {"a trade in 2 s, clustered, GARCH", {.garch = true, .rate = 0.5, .clustered = true}}}) {
    pair_row(out, name, std::numbers::ln2 / 72, [made = legs](double kappa, std::uint64_t seed) {
      market drawn = made;
      drawn.kappa = kappa;
      drawn.asynchronous = true;
      return fit_pair(simulate(drawn, seed).ticks, false);
    });
  }
}

}  // namespace tickfit::study
