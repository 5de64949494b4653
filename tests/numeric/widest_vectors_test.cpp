#include "numeric/levinson.hpp"
#include "numeric/widest_vectors.hpp"

#include <array>
#include <doctest/doctest.h>

namespace tickfit {
namespace {

TEST_CASE("each lane of the widest vectors solves its own autoregression, and one that is no series spoils no other") {
  constexpr std::size_t order = 5;
  std::array<double, 2> errors = {};
  std::array<double, order + 1> taps = {};
  with_widest_vectors([&]<class Registers>(Registers) {
    using doubles = typename Registers::doubles;
    std::array<doubles, order + 1> covariance = {};
    covariance[0] += 1;
    for (std::size_t lag = 1; lag <= order; ++lag) covariance[lag] = covariance[lag - 1] * 0.5;
    covariance[2][1] = -0.9;
    std::array<doubles, order + 1> filter = {};
    doubles error = {};
    levinson_recursion(covariance.data(), order, filter.data(), error);
    errors = {error[0], error[1]};
    for (std::size_t lag = 0; lag <= order; ++lag) taps[lag] = filter[lag][0];
  });
  CHECK(errors == std::array{0.75, 0.0});
  CHECK(taps == std::array{1.0, -0.5, 0.0, 0.0, 0.0, 0.0});
}

}  // namespace
}  // namespace tickfit
