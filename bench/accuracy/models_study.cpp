#include "bench/accuracy/page.hpp"
#include "tickfit/simulate/diffusions.hpp"

#include <cmath>
#include <fmt/core.h>

namespace tickfit::study {
namespace {

constexpr std::size_t model_length = 10'000;
constexpr std::uint64_t model_runs = 400;

/// A path as the regressions see it.
struct regression_data {
  std::vector<double> steps;
  path powers{3};  // of the level before each step: 1, x and x²

  explicit regression_data(std::span<const double> samples) {
    for (std::size_t i = 1; i < samples.size(); ++i) {
      steps.push_back(samples[i] - samples[i - 1]);
      for (std::size_t power = 0; power < powers.size(); ++power)
        powers[power].push_back(std::pow(samples[i - 1], power));
    }
  }

  /// Least squares' drift, and the squared residuals.
  [[nodiscard]] std::pair<std::vector<double>, std::vector<double>> drift() const {
    const std::vector<double> line = least_squares(steps, {powers[0], powers[1]});
    std::vector<double> squares(steps.size());
    for (std::size_t i = 0; i < steps.size(); ++i)
      squares[i] = std::pow(steps[i] - line[0] - line[1] * powers[1][i], 2);
    return {line, squares};
  }
};

struct compared {
  std::string name;
  tally ours;
  tally classical;

  compared(std::string parameter_name, double truth) : name(std::move(parameter_name)), ours(truth), classical(truth) {}
};

void study_cir(page& out, double kappa, double feller, double bad_share) {
  const double sigma = std::sqrt(2 * kappa / feller);
  std::vector<compared> all{{"kappa", kappa}, {"mean", 1}, {"sigma", sigma}};
  for (std::uint64_t seed = 0; seed < model_runs; ++seed) {
    const path samples = with_noise(draw(cir_path(kappa, 1, sigma, 1, seed), model_length),
                                    {.bad_print_share = bad_share, .bad_print_size = 10 * sigma}, seed);
    const fitted estimate = run_engine(samples, {"cir"});
    for (compared& each : all) each.ours.add(estimate, each.name);
    const auto [line, squares] = regression_data(samples[0]).drift();
    const double rate = -std::log1p(line[1]);
    all[0].classical.add(rate);
    all[1].classical.add(-line[0] / line[1]);
    all[2].classical.add(std::sqrt(mean_of(squares) / mean_of(samples[0]) * 2 * rate / -std::expm1(-2 * rate)));
  }
  std::string setting = fmt::format("`cir`, `feller` {}{}", feller, bad_share > 0 ? ", 1% bad prints" : "");
  for (const compared& each : all) out.comparison_row(std::exchange(setting, ""), each.name, each.ours, each.classical);
}

void study_pearson(page& out, double kappa, double lambda_over_kappa) {
  const pearson_parameters truth{kappa, 0, std::sqrt(kappa), lambda_over_kappa * kappa, 1};
  std::vector<compared> all{
      {"kappa", kappa}, {"lambda", truth.lambda}, {"p0", kappa + truth.lambda}, {"p1", -2 * truth.lambda}};
  for (std::uint64_t seed = 0; seed < model_runs; ++seed) {
    const path samples = draw(pearson_path(truth, 1, seed), model_length);
    const fitted estimate = run_engine(samples, {"pearson"});
    for (compared& each : all) each.ours.add(estimate, each.name);
    const regression_data data(samples[0]);
    const auto [line, squares] = data.drift();
    all[0].classical.add(-std::log1p(line[1]));
    all[1].classical.add(std::log1p(least_squares(squares, data.powers)[2] / std::pow(1 + line[1], 2)));
  }
  std::string setting = fmt::format("`pearson`, lambda/kappa {}", lambda_over_kappa);
  for (const compared& each : all) out.comparison_row(std::exchange(setting, ""), each.name, each.ours, each.classical);
}

/// The squared error of least squares' drift matrix, by the first-order logarithm with its first correction.
double classical_squared_error(const path& samples, std::span<const double> drift) {
  const std::size_t size = samples.size();
  path regressors = samples;
  regressors.emplace_back(model_length, 1);
  std::vector<std::vector<double>> slope;
  for (const auto& coordinate : samples) slope.push_back(least_squares(regression_data(coordinate).steps, regressors));
  double squared_error = 0;
  for (std::size_t entry = 0; entry < drift.size(); ++entry) {
    double logarithm = slope[entry / size][entry % size];
    for (std::size_t k = 0; k < size; ++k) logarithm -= slope[entry / size][k] * slope[k][entry % size] / 2;
    squared_error += std::pow(logarithm - drift[entry], 2);
  }
  return squared_error;
}

void study_linear(page& out, std::size_t size, double bad_share) {
  constexpr std::uint64_t linear_runs = 200;
  std::vector<double> drift(size * size);
  double squared_norm = 0;
  for (std::size_t i = 0; i < size; ++i) {
    drift[i * size + i] = -0.01 - 0.07 * static_cast<double>(i) / static_cast<double>(size - 1);
    squared_norm += std::pow(drift[i * size + i], 2);
  }
  std::map<std::string, tally> errors{
      {"drift", tally(0)}, {"noise", tally(0)}, {"mean", tally(0)}, {"weight", tally(0)}};
  tally kappa(0.08);
  double classical = 0;
  double false_verdicts = 0;
  for (std::uint64_t seed = 0; seed < linear_runs; ++seed) {
    const market_noise noise{.bad_print_share = bad_share / static_cast<double>(size), .bad_print_size = 10};
    const path samples =
        with_noise(draw(linear_path(std::vector<double>(size), drift, 1, 1, seed), model_length), noise, seed);
    fitted estimate = run_engine(samples, {"linear"});
    kappa.add(estimate, "kappa");
    for (auto& [name, value] : estimate.parameters) {
      const auto kind = errors.find(name.substr(0, name.find('_')));
      if (kind == errors.end() || value.se.value_or(0) == 0) continue;
      const auto row = static_cast<std::size_t>(name[kind->first.size() + 1] - '1');
      const auto column = static_cast<std::size_t>(name.back() - '1');
      const double truth = kind->first == "drift"                    ? drift[row * size + column]
                           : kind->first == "noise" && row == column ? 1
                                                                     : 0;
      value = quantity::symmetric(value.value - truth, value.se.value_or(0));
      kind->second.add(estimate, name);
    }
    classical += classical_squared_error(samples, drift) / linear_runs;
    path walks;
    while (walks.size() < size)
      walks.push_back(draw(ou_path({0, 0, 1}, 1, seed * size + walks.size()), model_length)[0]);
    false_verdicts +=
        run_engine(with_noise(walks, noise, seed), {"linear"}).verdict == verdict::reverting ? 1.0 / linear_runs : 0;
  }
  out.row({std::to_string(size), percent(bad_share),
           digits(errors.at("drift").rmse() * static_cast<double>(size) / std::sqrt(squared_norm)),
           digits(std::sqrt(classical / squared_norm)), percent(errors.at("drift").coverage()),
           percent(errors.at("noise").coverage()), percent(errors.at("mean").coverage()), percent(kappa.coverage()),
           errors.at("weight").count() < linear_runs / 2 ? "-" : percent(errors.at("weight").coverage()),
           percent(false_verdicts)});
}

}  // namespace

void study_models(page& out) {
  out.text("## `cir` and `pearson`");
  out.text("10,000 unit steps, read as bars. The classical estimator is least squares of the step, then of its squared "
           "residual.");
  out.comparison_header("least squares");
  for (const double kappa : {0.01, 0.1, 0.5}) study_cir(out, kappa, 4, 0);
  study_cir(out, 0.01, 4, 0.01);
  study_cir(out, 0.1, 1.2, 0);
  for (const double kappa : {0.01, 0.1}) {
    for (const double ratio : {0.2, 0.5}) study_pearson(out, kappa, ratio);
  }

  out.text("## `linear`");
  out.text(
      "10,000 unit steps with rates from 0.01 to 0.08, 200 runs. A bad print moves one coordinate by 10. The error is "
      "the drift\n"
      "matrix's relative Frobenius error; coverage is over all entries. False verdicts are on as many random walks. "
      "With\n"
      "8 legs the two fastest rates are too close for the weights to get intervals.");
  out.header({"legs", "bad prints", "error", "least squares", "coverage: drift", "noise", "mean", "kappa", "weights",
              "false verdicts"});
  study_linear(out, 2, 0);
  for (const double bad_share : {0.0, 0.01, 0.05}) study_linear(out, 8, bad_share);
}

}  // namespace tickfit::study
