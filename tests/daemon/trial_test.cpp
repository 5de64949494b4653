#include "daemon/latency/trial.hpp"

#include <doctest/doctest.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

TEST_CASE("percentiles are by nearest rank") {
  std::vector<duration> delays;
  for (duration delay = 2000ns; delay > 0ns; --delay) delays.push_back(delay);
  const percentiles found = percentiles::of(delays);
  CHECK(std::vector{found.p50, found.p90, found.p99, found.p999, found.max} ==
        std::vector{1000ns, 1800ns, 1980ns, 1998ns, 2000ns});
  CHECK(percentiles::of({7ns}).p50 == 7ns);
  CHECK(percentiles::of({}).count == 0);
}

TEST_CASE("the search ends within a tenth below the highest rate, from either side") {
  const auto search = [](double limit) {
    return highest_rate(1000, limit >= 1000, 1e6, [limit](double rate) { return rate <= limit; });
  };
  for (const double limit : {20.0, 999.0, 1000.0, 1999.0, 77'777.0}) {
    CHECK(search(limit) <= limit);
    CHECK(search(limit) > 0.91 * limit);
  }
  CHECK(search(1e9) == 1e6);
  CHECK(search(10) == 0);
}

}  // namespace
}  // namespace tickfit
