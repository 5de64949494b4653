#include "bench/accuracy/page.hpp"

#include <cmath>
#include <fmt/core.h>

namespace tickfit::study {
namespace {

struct ou_setting {
  std::string name;
  market_noise noise = {};
  std::size_t window = 10'000;
  double kappa = 0.01;
};

/// The window slides on by half its length before it is solved.
fitted fit_one(const ou_setting& each, double kappa, std::uint64_t seed) {
  const path clean = draw(ou_path({kappa, 0, 1}, 1, seed), each.window * 3 / 2);
  return run_engine(with_noise(clean, each.noise, seed), {.fit = "ou", .bars = false, .window = each.window});
}

}  // namespace

void study_ou(page& out) {
  constexpr std::uint64_t runs = 1000;
  out.text("## `ou`");
  out.text("Unit steps and noise, read as ticks, 1,000 runs. Unless stated, the window is 10,000 and kappa is 0.01. "
           "Kappa is the mean\n"
           "estimate over the truth, with its RMSE in brackets. The last column is the share of random walks called "
           "reverting.");
  out.header({"", "kappa", "least squares", "sigma", "coverage: kappa", "sigma", "mean", "false verdicts"});
  const std::vector<ou_setting> settings{
      {"clean"},
      {"1% of prints ±10", {.bad_print_share = 0.01, .bad_print_size = 10}},
      {"5% of prints ±10", {.bad_print_share = 0.05, .bad_print_size = 10}},
      {"5% of prints ±5", {.bad_print_share = 0.05, .bad_print_size = 5}},
      {"bounce ±1", {.bounce = 1}},
      {"bounce ±3", {.bounce = 3}},
      {"price step 2", {.price_step = 2}},
      {"window 1,000, kappa 0.01", {}, 1000, 0.01},
      {"window 1,000, kappa 0.05", {}, 1000, 0.05},
      {"window 1,000, kappa 0.5", {}, 1000, 0.5},
  };
  for (const ou_setting& each : settings) {
    tally kappa(each.kappa);
    tally classical(each.kappa);
    tally sigma(1);
    tally mean(0);
    double false_verdicts = 0;
    for (std::uint64_t seed = 0; seed < runs; ++seed) {
      const fitted estimate = fit_one(each, each.kappa, seed);
      kappa.add(estimate, "kappa");
      classical.add(estimate, "kappa_ols");
      sigma.add(estimate, "sigma");
      mean.add(estimate, "mean");
      false_verdicts += fit_one(each, 0, seed).verdict == verdict::reverting ? 1.0 / runs : 0;
    }
    const auto relative = [](const tally& of) {
      return fmt::format("{:.2f} ({:.2f})", 1 + of.bias() / of.truth(), of.rmse() / of.truth());
    };
    out.row({each.name, relative(kappa), relative(classical), fmt::format("{:.3f}", 1 + sigma.bias()),
             percent(kappa.coverage()), percent(sigma.coverage()), percent(mean.coverage()), percent(false_verdicts)});
  }
}

}  // namespace tickfit::study
