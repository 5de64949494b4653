#include "bench/accuracy/page.hpp"
#include "tickfit/simulate/diffusions.hpp"

#include <fmt/core.h>

namespace tickfit::study {
namespace {

constexpr std::size_t fractional_length = 4096;
constexpr std::uint64_t fractional_runs = 300;
constexpr std::array exponents{0.1, 0.3, 0.5, 0.7, 0.9};

struct fractional_setting {
  std::string name;
  fit_options options = {};
  market_noise noise = {};  ///< in deviations of one step
  bool known = false;       ///< the fit is told hurst and the mean
};

void header(page& out, const std::string& first) {
  std::vector<std::string> cells{first};
  for (const double hurst : exponents) cells.push_back(fmt::format("H = {}", hurst));
  out.header(cells);
}

std::string cell(const tally& of) {
  return fmt::format("{:+.3f}, {:.3f}, {}", of.bias(), of.rmse(), percent(of.coverage()));
}

/// Paths for each exponent, with unit sigma.
std::vector<std::vector<path>> draw_paths(double kappa, double dt) {
  std::vector<std::vector<path>> paths;
  for (const double hurst : exponents) {
    paths.emplace_back();
    for (std::uint64_t seed = 0; seed < fractional_runs; ++seed)
      paths.back().push_back({fou_path({hurst, kappa}, dt, fractional_length, seed)});
  }
  return paths;
}

void study_hurst(page& out, const std::vector<std::vector<path>>& motions) {
  out.text("## `hurst`");
  out.text("Fractional Brownian motion with unit steps, n = 4,096, 300 runs. Each cell is the bias, RMSE and coverage "
           "of H.");
  header(out, "");
  for (const fractional_setting& each : std::vector<fractional_setting>{
           {"default"},
           {"default, bounce ±1", {}, {.bounce = 1}},
           {"default, 0.5% of prints ±50", {}, {.bad_print_share = 0.005, .bad_print_size = 50}},
           {"`two-scale`", {{"hurst.method", "two-scale"}}},
           {"`two-scale`, bounce ±1", {{"hurst.method", "two-scale"}}, {.bounce = 1}},
           {"`ratio`", {{"hurst.method", "ratio"}}},
           {"`regression`", {{"hurst.method", "regression"}}},
       }) {
    std::vector<std::string> cells{each.name};
    for (std::size_t i = 0; i < exponents.size(); ++i) {
      tally hurst(exponents[i]);
      for (std::uint64_t seed = 0; seed < fractional_runs; ++seed)
        hurst.add(run_engine(with_noise(motions[i][seed], each.noise, seed), {"hurst", each.options}), "hurst");
      cells.push_back(cell(hurst));
    }
    out.row(cells);
  }
}

/// Adds bounce whose side has the autocorrelation 0.7, and rounds to `price_step` unless that is 0.
path with_order_flow(path samples, double bounce, double price_step, std::uint64_t seed) {
  std::mt19937_64 random(~seed);
  std::bernoulli_distribution changes_side(0.15);
  for (double& sample : samples.front()) {
    if (changes_side(random)) bounce = -bounce;
    sample += bounce;
  }
  return with_noise(std::move(samples), {.price_step = price_step}, seed);
}

void study_hurst_on_ticks(page& out, const std::vector<path>& walks) {
  out.text("A random walk, read as ticks. Under order flow the side of the bounce has the autocorrelation 0.7.");
  out.header({"", "bias", "with an interval", "of which cover"});
  for (const auto& [bounce, price_step] :
       {std::pair{1.0, 0.0}, {2.0, 0.0}, {1.0, 1.0}, {0.0, 2.0}, {0.0, 3.0}, {0.0, 5.0}}) {
    tally all(0.5);
    tally bounded(0.5);
    for (std::uint64_t seed = 0; seed < fractional_runs; ++seed) {
      const fitted estimate =
          run_engine(with_order_flow(walks[seed], bounce, price_step, seed), {.fit = "hurst", .bars = false});
      all.add(estimate, "hurst");
      if (!estimate.flags.has(flag::coarse_step)) bounded.add(estimate, "hurst");
    }
    out.row({fmt::format("order flow ±{}, price step {}", bounce, price_step), fmt::format("{:+.3f}", all.bias()),
             percent(static_cast<double>(bounded.count()) / fractional_runs),
             bounded.count() > 0 ? percent(bounded.coverage()) : ""});
  }
}

std::string friction_cell(double hurst, double dt, std::size_t length, const market_noise& noise) {
  constexpr double truth = 2;
  tally friction(truth);
  for (std::uint64_t seed = 0; seed < fractional_runs; ++seed) {
    const path samples{kou_path({hurst, truth}, dt, length, seed)};
    friction.add(run_engine(with_noise(samples, noise, seed), {"hurst", {{"hurst.friction", "on"}}, dt}), "friction");
  }
  return fmt::format("{:+.1f}%, {}, {} ({})", 100 * friction.bias() / truth, percent(friction.rmse() / truth),
                     percent(friction.coverage()), friction.count());
}

std::string fou_cell(const fractional_setting& each, double hurst, double dt, const std::vector<path>& paths) {
  fit_options options = each.options;
  if (each.known) options.insert({{"fou.hurst", std::to_string(hurst)}, {"fou.mean", "0"}});
  const market_noise noise{.bounce = each.noise.bounce * std::pow(dt, hurst)};
  tally kappa(1);
  tally log_kappa(0);
  for (std::uint64_t seed = 0; seed < fractional_runs; ++seed) {
    const fitted estimate = run_engine(with_noise(paths[seed], noise, seed), {"fou", options, dt});
    kappa.add(estimate, "kappa");
    if (estimate.parameters.contains("kappa")) log_kappa.add(std::log(estimate.parameters.at("kappa").value));
  }
  const tally& shown = options.empty() ? log_kappa : kappa;
  return fmt::format("{:+.3f}, {:.3f}, {}", shown.bias(), shown.rmse(), percent(kappa.coverage()));
}

void study_fou(page& out, const std::vector<std::vector<path>>& motions) {
  constexpr double dt = 0.025;
  out.text("## `fou`");
  out.text("Kappa and sigma are 1, the step is 0.025, n = 4,096, 300 runs. Each cell is the bias, RMSE and coverage of "
           "kappa;\n"
           "for the joint fit, of its logarithm. *Known* fits are told the mean, H and sigma; their Cramér-Rao bound "
           "is 0.140.");
  header(out, "");
  const auto paths = draw_paths(1, dt);
  for (const fractional_setting& each : std::vector<fractional_setting>{
           {"joint"},
           {"joint, bounce of half a step", {}, {.bounce = 0.5}},
           {"`ergodic`, known", {{"fou.method", "ergodic"}, {"fou.sigma", "1"}}, {}, true},
           {"`ergodic`", {{"fou.method", "ergodic"}}},
           {"`likelihood`, known", {{"fou.method", "likelihood"}}, {}, true},
           {"`likelihood`", {{"fou.method", "likelihood"}}},
       }) {
    std::vector<std::string> cells{each.name};
    for (std::size_t i = 0; i < exponents.size(); ++i) cells.push_back(fou_cell(each, exponents[i], dt, paths[i]));
    out.row(cells);
  }
  std::vector<std::string> cells{"joint: paths with no reversion called reverting"};
  for (const std::vector<path>& walks : motions) {
    const auto called = [](const path& walk) { return run_engine(walk, {"fou"}).verdict == verdict::reverting; };
    cells.push_back(percent(static_cast<double>(std::ranges::count_if(walks, called)) / fractional_runs));
  }
  out.row(cells);
}

}  // namespace

void study_friction(page& out) {
  out.text("## Kou's friction");
  out.text(
      "Kou's model with the friction 2 and sigma 1, 300 runs, fitted by `hurst` with `hurst.friction=on`, so H is "
      "estimated too.\nEach cell is the relative bias, RMSE and coverage of the friction, and the runs that gave one. "
      "Noise is in deviations\nof one step.");
  out.header({"", "H = 0.6", "H = 0.75", "H = 0.9"});
  const auto add_row = [&](const std::string& name, double dt, std::size_t length, const market_noise& noise) {
    std::vector<std::string> cells{name};
    for (const double hurst : {0.6, 0.75, 0.9}) {
      const double step = std::pow(dt, hurst);
      cells.push_back(
          friction_cell(hurst, dt, length, {noise.bounce * step, noise.bad_print_share, noise.bad_print_size * step}));
    }
    out.row(cells);
  };
  add_row("step 0.01, n = 8,192", 0.01, 8192, {});
  add_row("the same, bounce ±0.5", 0.01, 8192, {.bounce = 0.5});
  add_row("the same, 0.5% of prints ±50", 0.01, 8192, {.bad_print_share = 0.005, .bad_print_size = 50});
  add_row("step 0.1, n = 3,600", 0.1, 3600, {});
  add_row("step 0.002, n = 32,768", 0.002, 32768, {});
}

void study_fractional(page& out) {
  const auto motions = draw_paths(0, 1);
  study_hurst(out, motions);
  study_hurst_on_ticks(out, motions[exponents.size() / 2]);
  study_fou(out, motions);
}

}  // namespace tickfit::study
