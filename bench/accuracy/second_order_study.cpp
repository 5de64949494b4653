#include "bench/accuracy/page.hpp"
#include "tickfit/simulate/diffusions.hpp"

#include <cmath>
#include <fmt/core.h>
#include <numbers>

namespace tickfit::study {
namespace {

constexpr pearson_parameters model;

double squared_noise(double x) {
  return model.alpha * model.alpha + model.lambda * (x - model.centre) * (x - model.centre);
}

path integral(double span, double dt, std::uint64_t seed) {
  pearson_path hidden(model, dt, seed);
  path observed{std::vector<double>(static_cast<std::size_t>(std::lround(span / dt)) + 1)};
  for (double& value : observed[0]) {
    value = hidden.integral();
    hidden.next();
  }
  return observed;
}

path differences(const path& observed, double dt) {
  path velocity(1);
  for (std::size_t i = 1; i < observed[0].size(); ++i)
    velocity[0].push_back((observed[0][i] - observed[0][i - 1]) / dt);
  return velocity;
}

/// The normal law with the right mean and, to first order in dt, the right variance.
double true_density(double from, double to, double dt) {
  const double variance = squared_noise(from) * -std::expm1(-2 * model.kappa * dt) / (2 * model.kappa);
  return std::exp(-std::pow(to - from * std::exp(-model.kappa * dt), 2) / (2 * variance)) /
         std::sqrt(2 * std::numbers::pi * variance);
}

line estimated_density(const path& observed, double from, double dt, bool papers) {
  const fit_options options{{"transition.at", fmt::format("{}", from)},
                            {"transition.scale", "off"},
                            {"transition.method", papers ? "paper" : "steps"}};
  fitted estimate = run_engine(observed, {"transition", options, dt, true, transform::velocity});
  return {papers ? "the paper's" : "tickfit's", estimate.curves["next.x"], estimate.curves["next.density"]};
}

/// The drift curve's slope, and the squared diffusion curve at 0.
std::pair<double, double> curve_figures(const fitted& estimate) {
  const std::vector<double>& levels = estimate.curves.at("coefficients.x");
  std::vector<double> weights;
  for (const double se : estimate.curves.at("coefficients.drift_se")) weights.push_back(1 / (se * se));
  const double slope = least_squares(estimate.curves.at("coefficients.drift"),
                                     {std::vector<double>(levels.size(), 1), levels}, weights)[1];
  const auto nearest = std::ranges::min_element(levels, {}, [](double x) { return std::abs(x); }) - levels.begin();
  return {slope, std::pow(estimate.curves.at("coefficients.diffusion")[static_cast<std::size_t>(nearest)], 2)};
}

void tabulate(page& out) {
  constexpr double span = 200;
  constexpr double dt = 0.001;
  constexpr std::uint64_t runs = 100;
  const std::vector<std::pair<std::string, double>> truths{
      {"kappa", model.kappa}, {"lambda", model.lambda}, {"p0", squared_noise(0)}};
  std::array<std::array<tally, 2>, 2> curves{
      {{tally(-model.kappa), tally(squared_noise(0))}, {tally(-model.kappa), tally(squared_noise(0))}}};
  std::array<std::vector<tally>, 2> fits;
  for (const auto& truth : truths) {
    for (auto& form : fits) form.emplace_back(truth.second);
  }
  for (std::uint64_t seed = 0; seed < runs; ++seed) {
    const path observed = integral(span, dt, seed);
    for (const std::size_t naive : {0U, 1U}) {
      const auto fit = [&](const char* name) {
        return naive == 1 ? run_engine(differences(observed, dt), {name, {}, dt})
                          : run_engine(observed, {name, {}, dt, true, transform::velocity});
      };
      const auto [slope, diffusion] = curve_figures(fit("transition"));
      curves[naive][0].add(slope);
      curves[naive][1].add(diffusion);
      const fitted estimate = fit("pearson");
      for (std::size_t k = 0; k < truths.size(); ++k) fits[naive][k].add(estimate, truths[k].first);
    }
  }
  out.header({"estimate over truth, with its RMSE", "`--transform velocity`", "coverage",
              "differences taken for the process"});
  const auto relative = [](const tally& of) {
    return fmt::format("{:.3f} ({:.3f})", 1 + of.bias() / of.truth(), of.rmse() / std::abs(of.truth()));
  };
  out.row({"`transition`: slope of the drift curve", relative(curves[0][0]), "", relative(curves[1][0])});
  out.row({"`transition`: squared diffusion curve at 0", relative(curves[0][1]), "", relative(curves[1][1])});
  for (std::size_t k = 0; k < truths.size(); ++k) {
    out.row({fmt::format("`pearson`: `{}`", truths[k].first), relative(fits[0][k]), percent(fits[0][k].coverage()),
             relative(fits[1][k])});
  }
}

plot slice(double from) {
  constexpr double dt = 0.001;
  constexpr double reach = 0.06;
  const path observed = integral(200, dt, 1);
  plot figure{fmt::format("The transition density from x = {}", from), "the next value", "density", false, {{"true"}}};
  for (int i = -60; i <= 60; ++i) {
    figure.lines[0].x.push_back(from + reach * i / 60);
    figure.lines[0].y.push_back(true_density(from, figure.lines[0].x.back(), dt));
  }
  for (const bool papers : {false, true}) {
    const line whole = estimated_density(observed, from, dt, papers);
    line& shown = figure.lines.emplace_back(line{whole.label});
    for (std::size_t i = 0; i < whole.x.size(); ++i) {
      if (std::abs(whole.x[i] - from) > reach) continue;
      shown.x.push_back(whole.x[i]);
      shown.y.push_back(whole.y[i]);
    }
  }
  return figure;
}

/// The integrated absolute error of the density from 0.
double error_of(const line& density, double dt) {
  double error = 0;
  for (std::size_t i = 0; i < density.x.size(); ++i)
    error += std::abs(density.y[i] - true_density(0, density.x[i], dt)) * (density.x[1] - density.x[0]);
  return error;
}

plot velocity_consistency() {
  constexpr double dt = 0.01;
  constexpr std::uint64_t runs = 30;
  plot figure{"The error falls as the observed span grows",
              "span, at a step of 0.01",
              "integrated absolute error",
              true,
              {{"1 / √span"}, {"tickfit's"}, {"the paper's"}}};
  for (const double span : {3.0, 10.0, 30.0, 100.0, 300.0, 1000.0}) {
    std::array<double, 3> errors{0.3 / std::sqrt(span)};
    for (std::uint64_t seed = 0; seed < runs; ++seed) {
      const path observed = integral(span, dt, seed);
      for (const std::size_t which : {1U, 2U})
        errors[which] += error_of(estimated_density(observed, 0, dt, which == 2), dt) / runs;
    }
    for (std::size_t i = 0; i < errors.size(); ++i) {
      figure.lines[i].x.push_back(span);
      figure.lines[i].y.push_back(errors[i]);
    }
  }
  return figure;
}

}  // namespace

void study_second_order(page& out) {
  out.text("## Second-order diffusions");
  out.text(
      "The model of Li and Wang (2024), dX = −10 X dt + √(0.1 + (X − 0.05)²) dW, seen only through its integral, over "
      "a span of\n"
      "200 at a step of 0.001, in 100 runs. The paper's figures were not available, so no match with them is claimed.");
  tabulate(out);
  out.text("One path's transition densities, unscaled, beside the normal law that is the true one to first order in "
           "the step. The\n"
           "paper's single bandwidth follows the spread of the level, so its density is too wide.");
  out.figure("transition-from-minus-0.1", slice(-0.1));
  out.figure("transition-from-0", slice(0));
  out.text("The paper's main theorem is consistency, as the span grows and the step shrinks. Here the step is fixed, "
           "which leaves\n"
           "each estimator a floor. Each point is of 30 runs.");
  out.figure("transition-consistency", velocity_consistency());
}

}  // namespace tickfit::study
