#include "bench/accuracy/drift_cases.hpp"
#include "bench/accuracy/page.hpp"
#include "tickfit/numeric/fractional_noise.hpp"

#include <fmt/core.h>
#include <numeric>
#include <random>

namespace tickfit::study {
namespace {

/// In deviations of one step.
struct quote_faults {
  std::string name;
  double bounce = 0;
  double bad_print = 0;  ///< on one sample in 200
};

std::vector<drift_samples> with_faults(std::vector<drift_samples> paths, const experiment& each,
                                       const quote_faults& faults) {
  constexpr std::uint64_t samples_per_bad_print = 200;
  const double step_sigma = std::pow(each.window.dt, each.hurst);
  std::mt19937_64 random(paths.size());
  const auto either_way = [&](double size) { return random() % 2 == 0 ? size * step_sigma : -size * step_sigma; };
  for (drift_samples& samples : paths) {
    for (double& value : samples[0]) {
      value += either_way(faults.bounce);
      if (random() % samples_per_bad_print == 0) value += either_way(faults.bad_print);
    }
  }
  return paths;
}

drift_options likelihood_options(const experiment& each, bool noise_is_given) {
  drift_options options = each.options(drift_method::likelihood);
  if (!noise_is_given) options.hurst = options.sigma = std::nullopt;
  return options;
}

void add_likelihood_rows(page& out, const std::string& name, const experiment& each,
                         std::span<const drift_samples> paths) {
  const std::vector<record> given = run(each, likelihood_options(each, true), paths);
  const std::vector<record> estimated = run(each, likelihood_options(each, false), paths);
  for (std::size_t j = 0; j < each.ranges.size(); ++j) {
    std::vector<std::string> cells{each.ranges.size() == 1 ? name : fmt::format("{}: {}", name, j == 0 ? "a" : "c")};
    for (const record& found : {given[j], estimated[j]}) {
      if (found.errors.count() == 0) {
        cells.insert(cells.end(), {"no answer", "", ""});
        continue;
      }
      cells.insert(cells.end(),
                   {digits(found.errors.bias()), digits(found.errors.rmse()), percent(found.mean(found.covered))});
    }
    cells.push_back(estimated[j].errors.count() == 0 ? "" : percent(estimated[j].mean(estimated[j].misfit)));
    out.row(cells);
  }
}

void add_likelihood_header(page& out) {
  out.header({"", "given: bias", "RMSE", "coverage", "estimated: bias", "RMSE", "coverage", "misfit"});
}

void add_clean_cases(page& out) {
  std::vector<experiment> cases = common_drift_cases();
  const window_options pair{.window = 8192, .dt = 0.05, .dimension = 2};
  cases.insert(cases.end(),
               {{"fOU, theta = 1, H = 0.1", testing::linear_drift, {1}, 0.1},
                {"fOU, theta = 1, H = 0.9", testing::linear_drift, {1}, 0.9},
                {"fOU, theta = 1, step 0.3, window 3,600", testing::linear_drift, {1}, 2.0 / 3, {3600, 0.3}},
                {"fOU, theta = 1, step 1, window 1,000", testing::linear_drift, {1}, 2.0 / 3, {1000, 1}},
                {"pair", testing::coupled_drift, {1, 0.5}, 2.0 / 3, pair, {{0.25, 4}, {0, 1.5}}}});
  add_likelihood_header(out);
  for (const experiment& each : cases) add_likelihood_rows(out, each.name, each, each.draw_windows());
}

void add_faulty_cases(page& out) {
  out.text("Bounce and bad prints are given in deviations of one step, and one sample in 200 is a bad print. The last "
           "column is the\nRMSE of the method `distance` on the same windows, with H and sigma given. A bounce of 2 "
           "blurs the cosine, so most of those\nwindows are flagged `noisy` and get no interval.");
  out.header({"", "given: bias", "RMSE", "coverage", "estimated: bias", "RMSE", "coverage", "`distance`"});
  const std::vector<quote_faults> faults{{"bounce 0.5", 0.5}, {"bounce 2", 2}, {"bad prints of 50", 0, 50}};
  const std::vector<experiment> cases = common_drift_cases();
  for (const experiment& each : {cases[0], cases[1]}) {
    const std::vector<drift_samples> clean = each.draw_windows();
    for (const quote_faults& fault : faults) {
      const std::vector<drift_samples> paths = with_faults(clean, each, fault);
      std::vector<std::string> cells{each.name + ", " + fault.name};
      for (const bool given : {true, false}) {
        const record found = run(each, likelihood_options(each, given), paths)[0];
        cells.insert(cells.end(),
                     {digits(found.errors.bias()), digits(found.errors.rmse()), percent(found.mean(found.covered))});
      }
      cells.push_back(digits(run(each, each.options(), paths)[0].errors.rmse()));
      out.row(cells);
    }
  }
}

void add_walks(page& out) {
  constexpr std::uint64_t runs = 200;
  out.text(
      "Fractional Brownian motion has no drift. These are the shares of 200 windows of 3,600 unit steps in which "
      "theta (m − x)\nstill got an interval, with theta in 0.0001..1, m in −100..100 deviations of a step, and H and "
      "sigma estimated:");
  out.header({"H", "an interval", "and no `short_window`"});
  const auto rule = [](const drift_point& x, const drift_point& p) { return drift_point{p[0] * (p[1] - x[0])}; };
  for (const double hurst : {0.3, 0.5, 0.7}) {
    const experiment each{"", rule, {}, hurst, {.window = 3600}, {{0.0001, 1}, {-100, 100}}};
    windowed<drift_estimator> estimator(each.window, likelihood_options(each, false));
    double intervals = 0;
    double unflagged = 0;
    for (std::uint64_t seed = 0; seed < runs; ++seed) {
      std::vector<double> walk = fractional_noise(hurst, each.window.window, seed);
      std::partial_sum(walk.begin(), walk.end(), walk.begin());
      estimator.assign(walk);
      const drift_estimate found = estimator.solve();
      if (!found.theta[0].value_or(quantity{0}).low) continue;
      ++intervals;
      unflagged += found.flags.has(flag::short_window) ? 0 : 1;
    }
    out.row({fmt::format("{}", hurst), percent(intervals / runs), percent(unflagged / runs)});
  }
}

}  // namespace

void study_drift_likelihood(page& out) {
  out.text("### The method `likelihood`");
  out.text("The cases and windows are those above, first with H and sigma given and then with both estimated. An "
           "estimate without an\ninterval counts as not covering.");
  add_clean_cases(out);
  add_faulty_cases(out);
  add_walks(out);
}

}  // namespace tickfit::study
