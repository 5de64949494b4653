#pragma once
#include "bench/accuracy/experiment.hpp"
#include "tests/support/drifts.hpp"
#include "tickfit/simulate/diffusions.hpp"

namespace tickfit::study {

/// A drift to be found, with sigma = 1.
struct experiment {
  std::string name;
  testing::plain_drift::rule rule;
  drift_point theta;
  double hurst = 2.0 / 3;
  window_options window{.window = 8192, .dt = 0.05};
  std::vector<parameter_range> ranges{{0.25, 4}};

  [[nodiscard]] drift_options options(drift_distance distance = drift_distance::hellinger) const {
    return {std::make_shared<testing::plain_drift>(window.dimension, rule),
            ranges,
            distance,
            hurst,
            1,
            drift_method::distance};
  }

  [[nodiscard]] drift_options options(drift_method method) const {
    drift_options chosen = options();
    chosen.method = method;
    return chosen;
  }

  [[nodiscard]] drift_samples draw(std::uint64_t seed, std::size_t windows = 1) const {
    if (rule == testing::linear_drift)
      return {fou_path({hurst, theta[0], 0, 1}, window.dt, windows * window.window, seed)};
    testing::plain_drift drift(window.dimension, rule);
    drift.set_parameters(theta);
    return drift_path(drift, {hurst}, window.dt, windows * window.window, seed);
  }

  /// 200 windows, cut from 8 paths.
  [[nodiscard]] std::vector<drift_samples> draw_windows() const {
    constexpr std::size_t runs = 200;
    constexpr std::size_t runs_per_draw = 25;
    const std::size_t length = window.window;
    std::vector<drift_samples> paths(runs);
    for (std::size_t seed = 0; seed < runs / runs_per_draw; ++seed) {
      for (const std::vector<double>& row : draw(seed, runs_per_draw)) {
        for (std::size_t i = 0; i < runs_per_draw; ++i) {
          const auto stretch = std::span{row}.subspan(i * length, length);
          paths[seed * runs_per_draw + i].emplace_back(stretch.begin(), stretch.end());
        }
      }
    }
    return paths;
  }
};

/// The cases on which the methods are compared.
inline std::vector<experiment> common_drift_cases() {
  return {{"fOU, theta = 1", testing::linear_drift, {1}},
          {"cosine, theta = 1", testing::cosine_drift, {1}},
          {"cosine, theta = 2", testing::cosine_drift, {2}},
          {"cosine, theta = 2, H = 0.3", testing::cosine_drift, {2}, 0.3}};
}

/// One parameter over many runs. An estimate without an interval counts as not covering.
struct record {
  tally errors;
  double covered = 0;
  double bound = 0;
  double ambiguous = 0;
  double misfit = 0;

  void add(const drift_estimate& estimate, std::size_t which) {
    const parameter& number = estimate.theta[which];
    if (!number) return;
    errors.add(number->value);
    const double truth = errors.truth();
    covered += number->low && number->high && *number->low <= truth && truth <= *number->high ? 1 : 0;
    bound += estimate.cramer_rao[which].value_or(quantity{}).value;
    ambiguous += estimate.flags.has(flag::ambiguous) ? 1 : 0;
    misfit += estimate.flags.has(flag::misfit) ? 1 : 0;
  }

  [[nodiscard]] double mean(double sum) const { return sum / static_cast<double>(errors.count()); }
};

inline std::vector<record> run(const experiment& each, const drift_options& options,
                               std::span<const drift_samples> paths) {
  windowed<drift_estimator> estimator(each.window, options);
  std::vector<record> records{{tally(each.theta[0])}, {tally(each.theta[1])}};
  for (const drift_samples& samples : paths) {
    const drift_estimate estimate = testing::solve_after(estimator, samples);
    for (std::size_t j = 0; j < records.size(); ++j) records[j].add(estimate, j);
  }
  return records;
}

}  // namespace tickfit::study
