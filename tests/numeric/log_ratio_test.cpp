#include "numeric/log_ratio.hpp"

#include <doctest/doctest.h>

namespace tickfit {

TEST_CASE("log_ratio has nearly every digit, for moves of any size") {
  for (const double before : {1e-30, 0.37, 41234.5}) {
    for (int power = -150; power < 20; ++power) {
      for (const double sign : {-1.0, 1.0}) {
        const double after = before * std::exp(sign * std::pow(1.25, power));
        const long double ratio = static_cast<long double>(after) / before;
        const long double exact =
            ratio < 0.5L ? std::log(ratio) : std::log1p((static_cast<long double>(after) - before) / before);
        REQUIRE(std::abs(log_ratio(after, before) - exact) <= 2e-15L * std::abs(exact));
      }
    }
  }
  CHECK(log_ratio(3, 3) == 0);
}

}  // namespace tickfit
