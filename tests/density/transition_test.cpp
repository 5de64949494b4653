#include "tests/support/paths.hpp"
#include "tickfit/density/transition.hpp"
#include "tickfit/window/windowed.hpp"

#include <numeric>

namespace tickfit::testing {
namespace {

using transition = windowed<transition_estimator>;

std::vector<double> fat_tailed(std::size_t count) {
  std::student_t_distribution<double> step(3);
  return autoregression(count, 0.99, 1, [&](double, auto& random) { return step(random); });
}

double step_size_at(double level) {
  return 0.1 * std::exp(std::tanh(level) / 2);
}

std::vector<double> level_dependent(std::size_t count) {
  std::normal_distribution<double> step;
  return autoregression(count, 0.99, 2, [&](double level, auto& random) { return step_size_at(level) * step(random); });
}

TEST_CASE("out of sample, the 1% and 5% quantiles are hit as often as they say" * doctest::test_suite("studies")) {
  for (const auto& samples : {fat_tailed(50'000), level_dependent(50'000)}) {
    transition made({.window = 3600});
    made.append(std::span{samples}.first(3600));
    std::array<double, 4> hits{};
    int disagreements = 0;
    transition_estimate forecast = made.solve();
    for (const double next : std::span{samples}.subspan(3600)) {
      const std::array hit{next<value_of(forecast.q01), next> value_of(forecast.q99),
                           next<value_of(forecast.q05), next> value_of(forecast.q95)};
      for (std::size_t i = 0; i < hits.size(); ++i) hits.at(i) += hit.at(i) ? 100.0 / (50'000 - 3600) : 0;
      made.push(next);
      forecast = made.solve();
      disagreements += int{(value_of(forecast.surprise) < 0.01) != hit[0]};
    }
    CHECK(std::min(hits[0], hits[1]) > 0.7);
    CHECK(std::max(hits[0], hits[1]) < 1.4);
    CHECK(std::min(hits[2], hits[3]) > 4.3);
    CHECK(std::max(hits[2], hits[3]) < 5.7);
    CHECK(disagreements < 20);  // of some 460 hits: the surprise is that of the earlier forecast
  }
}

/// The share of a value that is not counted as overflow.
double on_grid(const axis& grid, double value) {
  return std::clamp(std::min(grid.node(value), joint_density::nodes - 1 - grid.node(value)), 0.0, 1.0);
}

TEST_CASE("the joint density is within 5e-3 of the peak of the exact sum") {
  constexpr std::size_t window = 3600;
  for (const auto& samples : {ou_samples(6000, 0.1, 3), level_dependent(6000), fat_tailed(6000)}) {
    transition made({.window = window});
    made.append(samples);
    const transition_table& table = made.estimator().table();
    std::vector<std::array<double, 2>> pairs;
    for (std::size_t i = samples.size() - window + transition_table::reach; i < samples.size(); ++i) {
      pairs.push_back({samples[i - 1], (samples[i] - samples[i - 1]) / table.scale(i)});
    }
    // About the normal reference rule, as the axes span some ten deviations.
    const std::array bandwidth{1.7 * table.grid().axis(0).spacing, 1.4 * table.grid().axis(1).spacing};
    const joint_density joint =
        made.estimator().joint(made.ring(), bandwidth[0], bandwidth[1]).value_or(joint_density{});
    double peak = 0;
    double worst = 0;
    for (std::size_t row = 0; row < joint_density::nodes; ++row) {
      for (std::size_t column = 0; column < joint_density::nodes; ++column) {
        double exact = 0;
        for (const auto& [level, step] : pairs) {
          const double across = (joint.level.value(static_cast<double>(row)) - level) / bandwidth[0];
          const double along = (joint.scaled_step.value(static_cast<double>(column)) - step) / bandwidth[1];
          if (std::abs(across) < 7 && std::abs(along) < 7)
            exact += on_grid(joint.level, level) * on_grid(joint.scaled_step, step) * normal_density(across) *
                     normal_density(along);
        }
        exact /= bandwidth[0] * bandwidth[1] * static_cast<double>(pairs.size());
        peak = std::max(peak, exact);
        worst = std::max(worst, std::abs(joint.density(row, column) - exact));
      }
    }
    CHECK(worst / peak < 5e-3);
  }
}

TEST_CASE("unscaled, the forecast is the normal law of an OU step") {
  transition made({.window = 100'000}, transition_options{.scaled = false});
  made.assign(ou_samples(100'000, 0.1, 4));
  const double deviation = std::sqrt(-std::expm1(-0.2) / 0.2);
  const forecast_curve curve = made.estimator().forecast(made.ring(), 3).value_or(forecast_curve{});
  for (std::size_t node = 0; node < forecast_curve::nodes; ++node) {
    const double exact =
        normal_density((curve.axis.value(static_cast<double>(node)) - 3 * std::exp(-0.1)) / deviation) / deviation;
    REQUIRE(std::abs(curve.density.at(node) - exact) < 0.015);
  }
}

TEST_CASE("the drift and diffusion curves are those of the model, in its unit of time") {
  transition made({.window = 400'000, .dt = 0.25});
  made.assign(level_dependent(400'000));
  const coefficient_curves curves = made.estimator().coefficients(made.ring()).value_or(coefficient_curves{});
  int checked = 0;
  for (const auto& point : std::span{curves.points}.first(curves.size)) {
    if (std::abs(point.level) > 1) continue;
    CHECK(point.diffusion.value == near(step_size_at(point.level) * 2, 0.03));
    CHECK(std::abs(point.drift.value + 0.04 * point.level) < 4 * point.drift.se.value_or(0));
    ++checked;
  }
  CHECK(checked > 10);
}

TEST_CASE("zero steps are counted apart, and leave the moves their own density") {
  std::normal_distribution<double> step;
  const auto samples =
      autoregression(5000, 1, 5, [&](double, auto& random) { return random() % 10 < 8 ? 0 : step(random); });
  transition made({.window = 5000});
  made.append(samples);
  made.push(samples.back());
  const transition_estimate estimate = made.solve();
  CHECK(value_of(estimate.no_move) == near(0.8, 0.05));
  CHECK(value_of(estimate.q50) == samples.back());
  CHECK(value_of(estimate.q99) - samples.back() == near(1.645, 0.2));  // the top 1% of all is the top 5% of moves
  CHECK(value_of(estimate.surprise) == near(0.5, 0.05));
}

TEST_CASE("unscaled, a spike that has left the window leaves every cell and sum as if it had never come") {
  int on_the_same_grid = 0;
  for (const unsigned seed : {1U, 2U, 3U, 4U, 5U, 6U, 7U, 8U}) {
    const std::vector<double> clean = ou_samples(3000, 0.5, seed);
    std::vector<double> spoiled = clean;
    spoiled[1500] = 1e10;
    transition with({.window = 500}, transition_options{.scaled = false});
    transition without({.window = 500}, transition_options{.scaled = false});
    with.append(spoiled);
    without.append(clean);
    const transition_table& table = with.estimator().table();
    const transition_table& reference = without.estimator().table();
    // The spike may have moved the grid, which is the one trace that it is allowed.
    const auto is_alike = [&](std::size_t axis) {
      return table.grid().axis(axis).spacing == reference.grid().axis(axis).spacing;
    };
    if (!is_alike(0) || !is_alike(1)) continue;
    ++on_the_same_grid;
    CHECK(table.grid().cells() == reference.grid().cells());
    CHECK(table.sums() == reference.sums());
  }
  CHECK(on_the_same_grid >= 4);
}

TEST_CASE("no step spans a break") {
  transition made({.window = 1000});
  const std::vector<double> samples = ou_samples(1000, 0.5, 7);
  for (std::size_t i = 0; i < samples.size(); ++i)
    made.push(samples[i] + static_cast<double>(i / 10 % 2 * 50), {.after_break = i % 10 == 0});
  made.push(0, {.after_break = true});
  const transition_estimate estimate = made.solve();
  CHECK(value_of(estimate.q99) - value_of(estimate.q01) < 8);
  CHECK_FALSE(estimate.surprise.has_value());
}

}  // namespace
}  // namespace tickfit::testing
