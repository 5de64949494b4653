#include "tests/support/paths.hpp"
#include "tickfit/fits/fit.hpp"

namespace tickfit::testing {
namespace {

bool all_finite(const quantity& number) {
  return std::isfinite(number.value) && std::isfinite(number.se.value_or(0)) && std::isfinite(number.low.value_or(0)) &&
         std::isfinite(number.high.value_or(0));
}

/// The names of the parameters that were ever NaN or infinite. A second coordinate takes the path in another order.
std::string non_finite_parameters(const fit_declaration& declaration, const std::vector<double>& path) {
  constexpr std::size_t every = 23;
  const fit_options defaults;
  const fit_context context{.window = {.window = 300, .dimension = declaration.min_dimension}, .options = defaults};
  const std::unique_ptr<fit> solver = declaration.make(context);
  const std::vector<parameter_declaration> declared = declaration.parameters(context);
  std::vector<parameter> numbers(declared.size());
  sample_ring ring(context.window.window, context.window.dimension);
  std::string names;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const std::array sample{path[i], path[i * 7 % path.size()]};
    ring.push(std::span{sample}.first(context.window.dimension));
    solver->advance(ring);
    if (i % every != 0) continue;
    static_cast<void>(solver->solve(ring, numbers));
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      const std::string name = " " + declared[k].name;
      if (!all_finite(numbers[k].value_or(quantity{})) && names.find(name) == std::string::npos) names += name;
    }
  }
  return names;
}

TEST_CASE("a fit's own solve gives only finite numbers, without the engine's guard") {
  const std::vector<std::vector<double>> paths = extreme_paths();
  for (const fit_declaration& declaration : all_fits()) {
    if (declaration.slow) continue;
    for (std::size_t shape = 0; shape < paths.size(); ++shape) {
      const std::string names = non_finite_parameters(declaration, paths[shape]);
      CHECK_MESSAGE(names.empty(), std::string(declaration.name), " on path ", shape, ":", names);
    }
  }
}

}  // namespace
}  // namespace tickfit::testing
