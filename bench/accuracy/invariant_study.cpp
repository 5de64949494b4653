#include "bench/accuracy/page.hpp"
#include "tickfit/simulate/diffusions.hpp"

#include <cmath>
#include <fmt/core.h>
#include <functional>
#include <numbers>

namespace tickfit::study {
namespace {

struct example {
  std::string name;
  std::size_t length;
  std::uint64_t runs;
  fit_options options;
  std::vector<std::pair<std::string, double>> truths;
  std::function<path(std::size_t, std::uint64_t)> draw_path;
  std::function<std::vector<double>(const path&)> by_moments;
};

example independent_coordinates() {
  return {"Example 1",
          1000,
          200,
          {{"invariant.model", "ou"}, {"invariant.sigma", "1"}, {"invariant.mean", "0"}},
          {{"kappa_1", 1}, {"kappa_2", 2}},
          [](std::size_t length, std::uint64_t seed) {
            return draw(linear_path(std::array{0.0, 0.0}, std::array{-1.0, 0.0, 0.0, -2.0}, 1, 1, seed), length);
          },
          [](const path& samples) {
            std::vector<double> rates;
            for (const auto& each : samples)
              rates.push_back(0.5 / (covariance_of(each, each) + std::pow(mean_of(each), 2)));
            return rates;
          }};
}

example linear_drift() {
  return {
      "Example 2",
      500,
      500,
      {{"invariant.model", "linear"}, {"invariant.sigma", "1.4142135623730951"}},
      {{"a_1", 4}, {"a_2", 1}, {"b_1_1", -2}, {"b_1_2", 1}, {"b_2_2", -3}},
      [](std::size_t length, std::uint64_t seed) {
        return draw(linear_path(std::array{4.0, 1.0}, std::array{-2.0, 1.0, 1.0, -3.0}, std::numbers::sqrt2, 1, seed),
                    length);
      },
      [](const path& samples) {
        const std::array covariance{covariance_of(samples[0], samples[0]), covariance_of(samples[0], samples[1]),
                                    covariance_of(samples[1], samples[1])};
        const double determinant = covariance[0] * covariance[2] - covariance[1] * covariance[1];
        const std::array drift{-covariance[2] / determinant, covariance[1] / determinant, -covariance[0] / determinant};
        const std::array mean{mean_of(samples[0]), mean_of(samples[1])};
        return std::vector{-drift[0] * mean[0] - drift[1] * mean[1], -drift[1] * mean[0] - drift[2] * mean[1], drift[0],
                           drift[1], drift[2]};
      }};
}

example persistent_ou() {
  return {"OU, kappa 0.02",
          10'000,
          400,
          {},
          {{"mean", 0}, {"variance", 25}},
          [](std::size_t length, std::uint64_t seed) { return draw(ou_path({0.02, 0, 1}, 1, seed), length); },
          [](const path& samples) { return std::vector{mean_of(samples[0]), covariance_of(samples[0], samples[0])}; }};
}

example gamma_law() {
  return {
      "CIR, kappa 0.1",
      10'000,
      400,
      {{"invariant.model", "cir"}},
      {{"mean", 1}, {"feller", 4}},
      [](std::size_t length, std::uint64_t seed) { return draw(cir_path(0.1, 1, std::sqrt(0.05), 1, seed), length); },
      [](const path& samples) {
        return std::vector{mean_of(samples[0]),
                           std::pow(mean_of(samples[0]), 2) / covariance_of(samples[0], samples[0])};
      }};
}

example pearson_law() {
  return {"Pearson, kappa 0.1",
          10'000,
          400,
          {{"invariant.model", "pearson"}},
          {{"mean", 0}, {"p0_over_kappa", 1.2}, {"p1_over_kappa", -0.4}, {"lambda_over_kappa", 0.2}},
          [](std::size_t length, std::uint64_t seed) {
            return draw(pearson_path({0.1, 0, std::sqrt(0.1), 0.02, 1}, 1, seed), length);
          },
          [](const path& samples) { return std::vector{mean_of(samples[0])}; }};
}

example in_papers_form(example each) {
  each.name += ", `paper`";
  each.options["invariant.method"] = "paper";
  return each;
}

/// Moves one sample in twenty by 10, in one coordinate or the other.
example with_outliers(example each) {
  each.name += ", 5% outliers";
  each.draw_path = [clean = each.draw_path](std::size_t length, std::uint64_t seed) {
    return with_noise(clean(length, seed), {.bad_print_share = 0.025, .bad_print_size = 10}, seed);
  };
  return each;
}

/// tickfit's tally of each parameter, and the method of moments'.
std::vector<std::pair<tally, tally>> run(const example& each) {
  std::vector<std::pair<tally, tally>> tallies;
  tallies.reserve(each.truths.size());
  for (const auto& truth : each.truths) tallies.emplace_back(truth.second, truth.second);
  for (std::uint64_t seed = 0; seed < each.runs; ++seed) {
    const path samples = each.draw_path(each.length, seed);
    const fitted estimate = run_engine(samples, {"invariant", each.options});
    const std::vector<double> classical = each.by_moments(samples);
    for (std::size_t k = 0; k < tallies.size(); ++k) {
      tallies[k].first.add(estimate, each.truths[k].first);
      if (k < classical.size()) tallies[k].second.add(classical[k]);
    }
  }
  return tallies;
}

plot consistency() {
  plot figure{"The error falls as the observed span grows",
              "span, in unit steps",
              "RMSE over all parameters",
              true,
              {{"1 / √span"}}};
  for (example each : {independent_coordinates(), in_papers_form(independent_coordinates()), linear_drift(),
                       in_papers_form(linear_drift())}) {
    std::erase(each.name, '`');
    line& errors = figure.lines.emplace_back(line{each.name});
    each.runs = 60;
    for (const std::size_t length : {300U, 1000U, 3000U, 10'000U, 30'000U}) {
      each.length = length;
      double squares = 0;
      for (const auto& tallies : run(each))
        squares += std::pow(tallies.first.rmse(), 2) / static_cast<double>(each.truths.size());
      errors.x.push_back(static_cast<double>(length));
      errors.y.push_back(std::sqrt(squares));
    }
  }
  figure.lines[0].x = figure.lines[1].x;
  for (const double length : figure.lines[0].x) figure.lines[0].y.push_back(1 / std::sqrt(length));
  return figure;
}

}  // namespace

void study_invariant(page& out) {
  out.text("## `invariant`");
  out.text("The two examples of N'drin and Hili (2015), at their sizes: 1,000 and 500 unit steps. The paper's true "
           "values and tables\n"
           "were not available, so these values are our own and no match with it is claimed. The `paper` form does not "
           "smooth the\n"
           "model, and its intervals do not allow for the bias that follows. The other rows have 10,000 steps.");
  out.comparison_header("moments");
  std::vector<example> examples;
  for (const example& each : {independent_coordinates(), linear_drift()})
    examples.insert(examples.end(), {each, with_outliers(each), in_papers_form(each)});
  examples.insert(examples.end(), {persistent_ou(), gamma_law(), pearson_law()});
  for (example& each : examples) {
    const auto tallies = run(each);
    for (std::size_t k = 0; k < tallies.size(); ++k)
      out.comparison_row(std::exchange(each.name, ""), each.truths[k].first, tallies[k].first, tallies[k].second);
  }
  out.text("The paper's main theorem is consistency. Each point is of 60 runs.");
  out.figure("invariant-consistency", consistency());
}

}  // namespace tickfit::study
