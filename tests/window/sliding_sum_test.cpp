#include "numeric/order_statistics.hpp"
#include "tests/support/paths.hpp"
#include "tickfit/window/sliding_sum.hpp"

#include <numeric>

namespace tickfit::testing {
namespace {

TEST_CASE("a sliding sum equals the plain sum at every sample, and a spike leaves no trace") {
  for (const std::size_t window : {250U, 256U, 1000U}) {
    for (const std::size_t reach : {0U, 1U, 64U}) {
      std::vector<double> samples =
          ou_samples(4 * window, 0.1, window, {.price_step = 1});  // whole numbers sum exactly
      samples[100] = 1e24;
      sample_ring ring(window);
      sliding_sum<double> sum(window, reach);
      const auto terms = [&](std::uint64_t first, std::size_t count) {
        return std::accumulate(ring.values(first), ring.values(first) + count, 0.0);
      };
      double naive = 0;
      double exact = 0;
      for (std::size_t i = 0; i < samples.size(); ++i) {
        ring.push({&samples[i], 1});
        sum.advance(ring, terms);
        naive += samples[i] - (i >= window ? samples[i - window] : 0);
        exact = std::accumulate(&samples[std::min(ring.first() + reach, ring.head())], &samples[i] + 1, 0.0);
        REQUIRE(sum.total(ring, terms) == exact);
      }
      if (reach == 0) CHECK(naive != exact);
    }
  }
}

TEST_CASE("select_rank agrees with sorting, with and without ties") {
  for (const auto& [count, price_step] :
       {std::pair{257U, 0.0}, {257U, 1.0}, {257U, 1000.0}, {1024U, 0.1}, {1025U, 0.1}}) {
    const std::vector<double> values = ou_samples(count, 0.5, 3, {.price_step = price_step});
    std::vector<double> sorted = values;
    std::ranges::sort(sorted);
    for (std::size_t rank = 0; rank < values.size(); ++rank) {
      std::vector<double> work = values;
      REQUIRE(select_rank(work, rank) == sorted[rank]);
      REQUIRE(std::ranges::max(std::span{work}.first(rank + 1)) == sorted[rank]);
    }
  }
}

}  // namespace
}  // namespace tickfit::testing
