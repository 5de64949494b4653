#include "tickfit/engine/settings.hpp"

#include <doctest/doctest.h>

namespace tickfit {

TEST_CASE("a fit has the parameters that its roles promise") {
  const std::map<role, std::vector<std::string>> promised{
      {role::verdict, {"score"}},           {role::half_life, {"half_life"}},
      {role::roughness, {"hurst"}},         {role::risk, {"annual", "next", "q01", "q99", "relative"}},
      {role::volatility, {"realized_vol"}}, {role::forecast, {"q01", "q05", "q50", "q95", "q99"}}};
  const series_settings settings;
  for (const fit_declaration& each : all_fits()) {
    for (const role held : each.roles) {
      const auto declared = each.parameters(settings.context(min_samples, each.min_dimension));
      for (const std::string& wanted : promised.at(held))
        CHECK(std::ranges::count(declared, wanted, &parameter_declaration::name) == 1);
    }
  }
}

TEST_CASE("the best fit for a role does not depend on the order of a series' fits") {
  const std::vector fits{find_fit("density"), find_fit("fou"), find_fit("pearson"), find_fit("hurst"), find_fit("cir")};
  CHECK(best_for(role::half_life, fits) == 4);
  CHECK(best_for(role::roughness, fits) == 3);
  CHECK_FALSE(best_for(role::forecast, fits));
}

TEST_CASE("the default fits follow the dimension") {
  CHECK(default_fits() == std::vector<std::string>{"density", "transition", "ou", "volatility"});
  CHECK(default_fits(2) == std::vector<std::string>{"linear"});
}

}  // namespace tickfit
