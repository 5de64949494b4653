#include "tickfit/volatility/scaled_law.hpp"

#include <algorithm>
#include <cmath>
#include <doctest/doctest.h>

namespace tickfit {

TEST_CASE("a scaled return is counted in the bin of its asinh") {
  constexpr double bins_per_unit = 16;
  for (int place = -900; place <= 900; ++place) {
    const double in_bins = place / 12.7;
    scaled_law law;
    for (int copy = 0; copy < 1000; ++copy) law.add(std::sinh(in_bins / bins_per_unit));
    const double bin = std::round(std::clamp(in_bins, -64.0, 64.0));
    for (const double share : {0.3, 0.7}) REQUIRE(std::round(bins_per_unit * std::asinh(law.quantile(share))) == bin);
  }
}

TEST_CASE("with no returns, the law is Student's with four degrees and unit variance") {
  const scaled_law law;
  CHECK(law.quantile(0.95) == doctest::Approx(2.1318 / std::sqrt(2.0)).epsilon(0.002));
  CHECK(law.quantile(0.01) == doctest::Approx(-3.7469 / std::sqrt(2.0)).epsilon(0.002));
  CHECK(law.mean_below(0.025) == doctest::Approx(-3.9936 / std::sqrt(2.0)).epsilon(0.005));
}

}  // namespace tickfit
