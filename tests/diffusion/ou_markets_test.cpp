#include "tests/support/paths.hpp"
#include "tickfit/diffusion/ou.hpp"
#include "tickfit/window/windowed.hpp"

#include <functional>
#include <numbers>

namespace tickfit::testing {
namespace {

constexpr std::size_t hour = 3600;

/// Changes a sample and its marks, given its place in the last hour; that is negative before it.
using market_fault = std::function<void(std::ptrdiff_t place, double& price, sample_marks& marks)>;

ou_estimate fit_hour(double kappa, std::uint64_t seed, const market_fault& spoil, const market_noise& noise = {}) {
  constexpr std::ptrdiff_t lead_in = 700;
  windowed<ou_estimator> made({.window = hour});
  std::ptrdiff_t place = -lead_in;
  for (double price : ou_samples(hour + lead_in, kappa, seed, noise)) {
    sample_marks marks;
    spoil(place++, price, marks);
    made.push(price, marks);
  }
  return made.solve();
}

/// The least share of runs in which the interval of kappa or of the volatility holds the truth.
double least_coverage(double kappa, const std::function<market_fault(std::uint64_t)>& make_fault) {
  constexpr std::uint64_t runs = 150;
  double of_kappa = 0;
  double of_volatility = 0;
  for (std::uint64_t seed = 0; seed < runs; ++seed) {
    const ou_estimate estimate = fit_hour(kappa, seed, make_fault(seed));
    of_kappa += covers(estimate.kappa, kappa) ? 1.0 / runs : 0;
    of_volatility += covers(estimate.realized_vol, 1) ? 1.0 / runs : 0;
  }
  return std::min(of_kappa, of_volatility);
}

void leave_alone(std::ptrdiff_t /*place*/, double& /*price*/, sample_marks& /*marks*/) {}

TEST_CASE("the volatility is right whatever the reversion") {
  for (const double kappa : {0.0, 0.01, 0.05, 0.3}) {
    double mean = 0;
    for (std::uint64_t seed = 0; seed < 50; ++seed)
      mean += value_of(fit_hour(kappa, seed, leave_alone).realized_vol) / 50;
    CAPTURE(kappa);
    CHECK(mean == near(1, 0.03));
  }
}

TEST_CASE("a run of bad prices is left out, whatever its length and size") {
  const ou_estimate clean = fit_hour(0.023, 1, leave_alone);
  for (const auto& [length, size] : {std::pair{3, 40.0}, {10, -100.0}, {40, 1e6}}) {
    const ou_estimate found =
        fit_hour(0.023, 1, [count = length, by = size](std::ptrdiff_t place, double& price, sample_marks&) {
          if (place >= 2000 && place < 2000 + count) price += by;
        });
    CHECK(found.flags.has(flag::bad_run));
    CHECK(value_of(found.half_life) == near(value_of(clean.half_life), 0.15));
    CHECK(value_of(found.realized_vol) == near(value_of(clean.realized_vol), 0.03));
  }
}

TEST_CASE("a change of level, overnight or in a session, hides no reversion") {
  for (const bool overnight : {false, true}) {
    const auto shift = [overnight](std::ptrdiff_t place, double& price, sample_marks& marks) {
      price += place >= 1800 ? 200 : 0;
      marks.after_break = marks.after_night = overnight && place == 1800;
    };
    CHECK(least_coverage(0.02, [&](std::uint64_t) { return shift; }) >= 0.88);
    const ou_estimate estimate = fit_hour(0.02, 1, shift);
    CHECK(estimate.flags.has(flag::level_change));
    CHECK(estimate.flags.has(flag::few_moves) == !overnight);
    CHECK(covers(estimate.mean, 200));
  }
}

TEST_CASE("kappa and the volatility are covered under stale prices and under persistent bounce") {
  const auto stale = [](std::uint64_t seed) {
    return [random = std::mt19937_64(seed), last = 0.0](std::ptrdiff_t, double& price, sample_marks& marks) mutable {
      marks.carried = random() % 10 != 0;
      last = price = marks.carried ? last : price;
    };
  };
  const auto flow = [](std::uint64_t seed) {
    return [random = std::mt19937_64(seed), side = 2.0](std::ptrdiff_t, double& price, sample_marks&) mutable {
      if (random() % 100 < 15) side = -side;
      price += side;
    };
  };
  for (const double kappa : {0.01, 0.05}) {
    CHECK(least_coverage(kappa, stale) >= 0.88);
    CHECK(least_coverage(kappa, flow) >= 0.88);
  }
}

TEST_CASE("sigma does not rise with bounce and bad prints together, and has no interval on a coarse step") {
  double mean = 0;
  for (std::uint64_t seed = 0; seed < 50; ++seed)
    mean +=
        value_of(
            fit_hour(0.02, seed, leave_alone, {.bounce = 0.67, .bad_print_share = 0.02, .bad_print_size = 10}).sigma) /
        50;
  CHECK(mean == near(1, 0.04));
  const ou_estimate coarse = fit_hour(0.05, 1, leave_alone, {.price_step = 5});
  CHECK(covers(coarse.kappa, 0.05));
  CHECK_FALSE(coarse.sigma.value_or(quantity{0, 0}).se);
}

TEST_CASE("the mean and the half-life allow for having been picked by the verdict") {
  constexpr double kappa = 0.002;
  double picked = 0;
  double means = 0;
  double half_lives = 0;
  for (std::uint64_t seed = 0; seed < 800; ++seed) {
    const ou_estimate estimate = fit_hour(kappa, seed, leave_alone);
    REQUIRE((value_of(estimate.p_value) < 0.05) == (estimate.verdict == verdict::reverting));
    if (!estimate.half_life) continue;
    ++picked;
    means += covers(estimate.mean, 0) ? 1 : 0;
    const double truth = std::numbers::ln2 / kappa;
    half_lives += estimate.half_life->low <= truth && truth <= estimate.half_life->high.value_or(INFINITY) ? 1 : 0;
  }
  CHECK(means >= 0.8 * picked);
  CHECK(half_lives >= 0.88 * picked);
}

}  // namespace
}  // namespace tickfit::testing
