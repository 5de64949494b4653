#include "bench/accuracy/markets.hpp"
#include "bench/accuracy/page.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <numbers>

namespace tickfit::study {
namespace {

constexpr std::size_t market_runs = 400;
constexpr std::uint64_t first_market_seed = 900'000;  // No constant was tuned on these.

std::vector<std::pair<std::string, market>> named_markets() {
  const market liquid{.log_volatility = 0.5,
                      .u_shape = true,
                      .jumps = 1.0 / 1800,
                      .rate = 2,
                      .clustered = true,
                      .bounce = 1,
                      .flow = 0.7,
                      .price_step = 1};
  market thin = liquid;
  thin.rate = 0.3;
  thin.bounce = 2;
  thin.price_step = 2;
  market spread = liquid;
  spread.u_shape = false;
  spread.rate = 0.5;
  spread.flow = 0;
  spread.asynchronous = true;
  market liquid_gap = liquid;
  liquid_gap.day = 1800;
  liquid_gap.gap = 60;
  return {
      {"clean", {}},
      {"stochastic volatility", {.log_volatility = 0.5}},
      {"GARCH", {.garch = true}},
      {"opening hour", {.u_shape = true}},
      {"jumps", {.jumps = 1.0 / 600}},
      {"t(3) shocks", {.heavy_tails = true}},
      {"price step 2", {.price_step = 2}},
      {"price step 5", {.price_step = 5}},
      {"price step 10", {.price_step = 10}},
      {"stale", {.rate = 0.1}},
      {"bounce ±1", {.bounce = 1}},
      {"bounce ±3", {.bounce = 3}},
      {"order flow", {.bounce = 2, .flow = 0.7}},
      {"1% bad prints", {.bad_prints = 0.01}},
      {"bounce and bad prints", {.bounce = 2.0 / 3, .bad_prints = 0.02, .bad_size = 10}},
      {"10 s of bad prices", {.burst = 10}},
      {"liquid", liquid},
      {"thin", thin},
      {"asynchronous legs", spread},
      {"a night", {.day = 1800}},
      {"a night with a gap", {.day = 1800, .gap = 60}},
      {"six sessions", {.day = 600, .gap = 60}},
      {"liquid with a gap", liquid_gap},
      {"a split", {.split_at = 1800}},
      {"two factors, 3 and 5 s", {.fast = 3, .fast_half_life = 5}},
      {"two factors, 5 and 20 s", {.fast = 5, .fast_half_life = 20}},
  };
}

fitted fit_market(const market& made, const market_path& path, const std::string& fit) {
  engine_settings settings;
  settings.defaults.fits = {fit};
  settings.defaults.window.reset();
  if (made.asynchronous) {
    settings.symbols.clear();
    settings.composites = {{"spread", {"0", "1"}, settings.defaults, composite::spread, {1, -market_path::hedge}}};
  }
  return run_engine(path.ticks, settings);
}

/// One parameter's estimates, each against its own truth.
class coverage_count {
public:
  void add(const fitted& estimate, const std::string& name, double truth) {
    const auto found = estimate.parameters.find(name);
    if (found == estimate.parameters.end()) return;
    const quantity& number = found->second;
    ratios_.push_back(number.value / truth);
    if (!number.low && !number.high) return;
    ++printed_;
    covered_ += number.low.value_or(-INFINITY) <= truth && truth <= number.high.value_or(INFINITY) ? 1 : 0;
  }

  /// With the share of runs that print an interval, where that is under nine in ten.
  [[nodiscard]] std::string coverage() const {
    constexpr double fewest = 20;
    const double share = printed_ / market_runs;
    if (printed_ < fewest) return "-";
    return fmt::format("{:.0f}%{}", 100 * covered_ / printed_,
                       share < 0.9 ? fmt::format(" of {:.0f}%", 100 * share) : "");
  }

  /// The median ratio to the truth, its root mean square error, and the coverage.
  [[nodiscard]] std::string in_full() {
    if (ratios_.empty()) return "-";
    double squares = 0;
    for (const double ratio : ratios_) squares += (ratio - 1) * (ratio - 1);
    std::ranges::sort(ratios_);
    return fmt::format("{:.2f} ({:.3f}) {}", ratios_[ratios_.size() / 2],
                       std::sqrt(squares / static_cast<double>(ratios_.size())), coverage());
  }

private:
  std::vector<double> ratios_;
  double printed_ = 0;
  double covered_ = 0;
};

void add_market_row(page& out, const std::string& name, const market& made) {
  std::map<std::string, coverage_count> counts;
  double reverting = 0;
  double several_scales = 0;
  for (std::uint64_t seed = first_market_seed; seed < first_market_seed + market_runs; ++seed) {
    const market_path path = simulate(made, seed);
    const fitted estimate = fit_market(made, path, "ou");
    const double z = (path.last - path.mean) * std::sqrt(2 * made.kappa) / path.volatility;
    for (const auto& [parameter, truth] : std::map<std::string, double>{{"kappa", made.kappa},
                                                                        {"kappa_ols", made.kappa},
                                                                        {"half_life", std::numbers::ln2 / made.kappa},
                                                                        {"mean", path.mean},
                                                                        {"z", z},
                                                                        {"sigma", path.diffusion},
                                                                        {"realized_vol", path.volatility}})
      counts[parameter].add(estimate, parameter, truth);
    reverting += estimate.verdict == verdict::reverting ? 1.0 / market_runs : 0;
    several_scales += estimate.flags.has(flag::several_scales) ? 1.0 / market_runs : 0;
  }
  if (made.kappa == 0) {
    out.row({name, percent(reverting), counts["kappa"].coverage(), counts["realized_vol"].in_full(),
             counts["sigma"].in_full()});
    return;
  }
  out.row({name, percent(reverting), counts["kappa"].in_full(), counts["realized_vol"].in_full(),
           counts["sigma"].in_full(), counts["half_life"].coverage(), counts["mean"].coverage(), counts["z"].coverage(),
           counts["kappa_ols"].coverage(), percent(several_scales)});
}

/// The truth is the law of the efficient prices of all runs together.
void add_density_row(page& out, const std::string& name, const market& made) {
  std::vector<double> prices;
  std::vector<fitted> estimates;
  estimates.reserve(market_runs);
  for (std::uint64_t seed = first_market_seed; seed < first_market_seed + market_runs; ++seed) {
    const market_path path = simulate(made, seed);
    prices.insert(prices.end(), path.efficient.begin(), path.efficient.end());
    estimates.push_back(fit_market(made, path, "density"));
  }
  std::vector<std::string> cells{name};
  for (const int percentile : {1, 5, 50, 95, 99}) {
    const auto truth = prices.begin() + std::ssize(prices) * percentile / 100;
    std::ranges::nth_element(prices, truth);
    coverage_count count;
    for (const fitted& each : estimates) count.add(each, fmt::format("q{:02}", percentile), *truth);
    cells.push_back(count.coverage());
  }
  out.row(cells);
}

void study_densities(page& out) {
  for (const double kappa : {0.01, 0.05}) {
    out.text(fmt::format("### `density`, kappa = {}", kappa));
    out.header({"", "q01", "q05", "q50", "q95", "q99"});
    for (auto [name, made] : named_markets()) {
      made.kappa = kappa;
      const bool has_one_law = made.gap == 0 && made.split_at == 0;
      if (has_one_law) add_density_row(out, name, made);
    }
  }
}

}  // namespace

void study_markets(page& out) {
  out.text("## Realistic markets");
  out.text("An hour of one-second samples, 400 runs. Sizes are in moves of a second, and `bench/accuracy/markets.hpp` "
           "defines\n"
           "each feature. *Liquid* has stochastic volatility, the opening hour, jumps, 2 clustered trades a second, "
           "persistent\n"
           "bounce and a price step. *Thin* has 0.3 trades a second and twice the bounce and step. With two factors, "
           "the truth\n"
           "is the slow one's.");
  out.text(
      "A cell has the median estimate over the truth, its RMSE in brackets, and the coverage of the intervals that "
      "were\n"
      "printed. \"Of\" gives the share of runs that print one, where that is under 90%, and a dash means under 5%.");
  for (const double kappa : {0.0, 0.002, 0.01, 0.05}) {
    out.text(fmt::format("### kappa = {}", kappa));
    if (kappa == 0) {
      out.header({"", "false verdicts", "kappa", "realized_vol", "sigma"});
    } else {
      out.header(
          {"", "reverting", "kappa", "realized_vol", "sigma", "half_life", "mean", "z", "kappa_ols", "several_scales"});
    }
    for (auto [name, made] : named_markets()) {
      made.kappa = kappa;
      add_market_row(out, name, made);
    }
  }
  study_densities(out);
}

}  // namespace tickfit::study
