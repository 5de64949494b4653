#include "tickfit/pairs/bertram.hpp"

#include <cmath>
#include <doctest/doctest.h>

namespace tickfit::testing {
namespace {

TEST_CASE("Bertram's levels match reference values") {
  struct known_case {
    double kappa, sigma, cost;
    bertram_levels levels;
  };
  // The first matches ArbitrageLab's published test values.
  for (const known_case& each :
       {known_case{180.967, 0.1538, 0.001, {0.00471518, 0.0171224, 0.492358}},
        known_case{1, 1, 0.1, {0.432179, 3.26602, 0.234034}}, known_case{1, 1, 1, {1.034877, 11.06636, 0.0966671}},
        known_case{0.05, 0.01, 0.002, {0.0146278, 48.0883, 0.000566783}}}) {
    const bertram_levels found = bertram_levels::of(each.kappa, each.sigma, each.cost).value_or(bertram_levels{});
    CHECK(std::abs(found.half_width / each.levels.half_width - 1) < 1e-5);
    CHECK(std::abs(found.cycle / each.levels.cycle - 1) < 1e-5);
    CHECK(std::abs(found.return_rate / each.levels.return_rate - 1) < 1e-5);
  }
}

TEST_CASE("Bertram's levels reach their limits at extreme costs, and are absent beyond them") {
  const auto half_width = [](double cost) {
    return bertram_levels::of(1, 1, cost).value_or(bertram_levels{}).half_width;
  };
  CHECK(std::abs(half_width(1e-18) / std::cbrt(0.75e-18) - 1) < 1e-9);
  CHECK(std::abs(half_width(40) - (20 + 1 / 40.0)) < 1e-4);
  for (const double cost : {0.0, -1.0, 100.0, std::nan("")}) CHECK(!bertram_levels::of(1, 1, cost));
  CHECK(!bertram_levels::of(0, 1, 1));
  CHECK(!bertram_levels::of(1, 0, 1));
}

}  // namespace
}  // namespace tickfit::testing
