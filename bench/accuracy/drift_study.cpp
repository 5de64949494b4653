#include "bench/accuracy/drift_cases.hpp"
#include "bench/accuracy/page.hpp"

#include <fmt/core.h>

namespace tickfit::study {
namespace {

using namespace testing;

void add_experiment(page& out, const experiment& each) {
  const std::vector<drift_samples> paths = each.draw_windows();
  const std::vector<record> records = run(each, each.options(), paths);
  const bool single = each.ranges.size() == 1;
  const auto rmse_by = [&](drift_distance distance) {
    return single ? digits(run(each, each.options(distance), paths)[0].errors.rmse()) : "";
  };
  for (std::size_t j = 0; j < each.ranges.size(); ++j) {
    const record& found = records[j];
    out.row({each.name + (single   ? ""
                          : j == 0 ? ": a = 1"
                                   : ": c = 0.5"),
             digits(found.errors.bias()), digits(found.errors.rmse()), percent(found.mean(found.covered)),
             percent(found.mean(found.ambiguous)), percent(found.mean(found.misfit)), digits(found.mean(found.bound)),
             rmse_by(drift_distance::total_variation), rmse_by(drift_distance::quadratic)});
  }
}

void add_methods_for_comparison(page& out) {
  out.text("The [two methods for comparison](models.md#two-methods-for-comparison), on the same windows:");
  out.header({"", "`least-squares`: bias", "RMSE", "ambiguous", "`signature`: bias", "RMSE", "ambiguous"});
  for (const experiment& each : common_drift_cases()) {
    const std::vector<drift_samples> paths = each.draw_windows();
    std::vector<std::string> cells{each.name};
    for (const drift_method method : {drift_method::least_squares, drift_method::signature}) {
      if (method == drift_method::least_squares && each.hurst <= 0.5) {
        cells.insert(cells.end(), {"refused", "", ""});
        continue;
      }
      const record found = run(each, each.options(method), paths)[0];
      cells.insert(cells.end(),
                   {digits(found.errors.bias()), digits(found.errors.rmse()), percent(found.mean(found.ambiguous))});
    }
    out.row(cells);
  }
}

void add_information(page& out) {
  out.text(
      "The information about theta in fOU is 1/(2 theta) whatever H is. From one window at theta = 1, the reported "
      "information times\n2 theta:");
  std::vector<std::string> heads{"H"};
  std::vector<std::string> cells{"ratio"};
  for (const double hurst : {0.1, 0.3, 0.5, 0.7, 0.9}) {
    const experiment each{"", linear_drift, {1}, hurst};
    windowed<drift_estimator> estimator(each.window, each.options());
    const drift_estimate found = solve_after(estimator, each.draw(1));
    heads.push_back(fmt::format("{}", hurst));
    cells.push_back(
        digits(2 * found.theta[0].value_or(quantity{}).value * found.information[0].value_or(quantity{}).value));
  }
  out.header(heads);
  out.row(cells);
}

}  // namespace

void study_drift_inputs(page& out) {
  constexpr std::size_t runs = 40;
  out.text("### The distance method with H and sigma estimated");
  out.text(
      "Cases as above, with 40 paths each, since each needs a table of its own. The Monte Carlo error of a coverage "
      "is 3.5\npoints.");
  out.header({"", "bias", "RMSE", "coverage", "bias of H"});
  for (const experiment& each : std::vector<experiment>{
           {"fOU, theta = 1", linear_drift, {1}},
           {"fOU, theta = 2, H = 0.7", linear_drift, {2}, 0.7},
           {"fOU, theta = 2, H = 0.3", linear_drift, {2}, 0.3},
           {"cosine, theta = 2", cosine_drift, {2}},
       }) {
    drift_options options = each.options();
    options.hurst = options.sigma = std::nullopt;
    windowed<drift_estimator> estimator(each.window, options);
    record theta{tally(each.theta[0])};
    tally hurst(each.hurst);
    for (std::uint64_t seed = 0; seed < runs; ++seed) {
      estimator.assign(each.draw(seed)[0]);
      const drift_estimate found = estimator.solve();
      theta.add(found, 0);
      if (found.hurst) hurst.add(found.hurst->value);
    }
    out.row({each.name, digits(theta.errors.bias()), digits(theta.errors.rmse()), percent(theta.mean(theta.covered)),
             digits(hurst.bias())});
  }
}

void study_drift(page& out) {
  out.text("## `drift`");
  out.text(
      "Each row has 200 windows, cut from 8 paths and fed to the method `distance`. H and sigma = 1 are given.\n"
      "Unless stated, H is 2/3, the step 0.05 and the window 8,192. The fOU drift is −theta x and the cosine drift\n"
      "−x (1 + cos(theta x)), both sought in 0.25..4. The pair has the drift −a x₁ − c (x₁ − x₂) − x₁³/2 and its\n"
      "mirror image, with a in 0.25..4 and c in 0..1.5. *Bound* is the mean reported Cramér-Rao bound. The last two\n"
      "columns are the RMSE under the other distances; the cosine's second moment does not determine theta.");
  out.header({"", "bias", "RMSE", "coverage", "ambiguous", "misfit", "bound", "total variation", "quadratic"});
  const window_options sparse{.window = 1000, .dt = 1};
  const std::vector<experiment> experiments{
      {"fOU, theta = 1", linear_drift, {1}},
      {"fOU, theta = 1, step 1, window 1,000", linear_drift, {1}, 2.0 / 3, sparse},
      {"cosine, theta = 1", cosine_drift, {1}},
      {"cosine, theta = 2", cosine_drift, {2}},
      {"cosine, theta = 2, H = 0.3", cosine_drift, {2}, 0.3},
      {"pair", coupled_drift, {1, 0.5}, 2.0 / 3, {.window = 8192, .dt = 0.05, .dimension = 2}, {{0.25, 4}, {0, 1.5}}},
  };
  for (const experiment& each : experiments) add_experiment(out, each);
  add_methods_for_comparison(out);
  add_information(out);
}

}  // namespace tickfit::study
