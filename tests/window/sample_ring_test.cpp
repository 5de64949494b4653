#include "tests/support/paths.hpp"
#include "tickfit/window/sample_ring.hpp"

#include <stdexcept>

namespace tickfit::testing {
namespace {

void push(sample_ring& ring, double value, sample_marks marks = {}) {
  ring.push({&value, 1}, marks);
}

TEST_CASE("a ring refuses a window out of range") {
  CHECK_THROWS_AS(sample_ring(sample_ring::shortest_window - 1), std::invalid_argument);
  CHECK_THROWS_AS(sample_ring(max_window + 1), std::invalid_argument);
}

TEST_CASE("every stretch of a ring is contiguous, however it was filled") {
  std::vector<double> samples = ou_samples(5000, 0.1, 1);
  sample_ring pushed(400);
  for (const double sample : samples) push(pushed, sample);
  std::vector<double> with_junk = samples;
  with_junk.insert(with_junk.begin() + 4700, {absent, INFINITY, 1e61});
  sample_ring appended(400);
  CHECK(appended.append(with_junk) == samples.size());

  for (const sample_ring* ring : {&pushed, &appended}) {
    for (std::uint64_t first = ring->first() - block_size; first + sample_ring::max_stretch <= ring->head(); ++first) {
      REQUIRE(std::equal(ring->values(first), ring->values(first) + sample_ring::max_stretch, &samples[first]));
      REQUIRE(ring->runs(first)[sample_ring::max_stretch - 1] == first + sample_ring::max_stretch - 1);
    }
  }
}

TEST_CASE("equal mids compare equal") {
  const double first = (0.1 + 0.7) / 2;
  const double second = (0.3 + 0.5) / 2;
  REQUIRE(first != second);
  sample_ring ring(250);
  ring.append(std::array{first, second});
  CHECK(*ring.values(0) == *ring.values(1));
}

TEST_CASE("a window is warming, then flat until it moves, and flat again once the move has left") {
  sample_ring ring(300);
  CHECK(ring.assess().status == status::warming);
  ring.append(std::vector<double>(250, 7));
  CHECK(ring.assess().status == status::flat);
  ring.append(std::vector<double>(299, 8));
  CHECK(ring.assess().status == status::ok);
  push(ring, 8);
  CHECK(ring.assess().status == status::flat);
}

TEST_CASE("a gap is flagged for exactly one window") {
  sample_ring ring(250);
  push(ring, 1, {.after_gap = true});
  ring.append(ou_samples(249, 0.1, 1));
  CHECK(ring.assess().flags.has(flag::gap));
  push(ring, 1);
  CHECK_FALSE(ring.assess().flags.has(flag::gap));
}

}  // namespace
}  // namespace tickfit::testing
