#include "numeric/lane_search.hpp"

#include <cmath>
#include <doctest/doctest.h>

namespace tickfit {
namespace {

least_cost least_of(double (*cost)(double), search_range range) {
  const auto costs_at = [cost](lanes places) {
    for (double& each : places) each = cost(each);
    return places;
  };
  return search_in_lanes(costs_at, range, 1e-8);
}

TEST_CASE("a search in lanes finds the minimum of a curve that is no polynomial") {
  const least_cost found = least_of([](double x) { return x - std::log(x); }, {0.01, 30});
  CHECK(found.place == doctest::Approx(1).epsilon(1e-5));
  CHECK(found.cost == doctest::Approx(1).epsilon(1e-8));
}

TEST_CASE("a search in lanes ends exactly on a bound") {
  CHECK(least_of([](double x) { return std::exp(x); }, {-0.3, 0.8}).place == -0.3);
  CHECK(least_of([](double x) { return std::exp(-x); }, {-0.3, 0.8}).place == 0.8);
}

TEST_CASE("a search in lanes finds a deep, narrow dip that its first look ranks second") {
  const auto two_dips = [](double x) { return std::min(1 + 100 * (x - 0.27) * (x - 0.27), 2.1 - x); };
  CHECK(least_of(two_dips, {0, 1}).place == doctest::Approx(0.27).epsilon(1e-5));
}

}  // namespace
}  // namespace tickfit
