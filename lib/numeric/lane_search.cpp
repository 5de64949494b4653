#include "numeric/lane_search.hpp"

#include <cmath>

namespace tickfit {
namespace {

constexpr std::size_t last_lane = lane_count - 1;

/// Chebyshev's extreme points on [-1, 1]: -cos(pi i / 7).
constexpr lanes chebyshev_points{-1,
                                 -0.9009688679024191,
                                 -0.6234898018587335,
                                 -0.2225209339563144,
                                 0.2225209339563144,
                                 0.6234898018587335,
                                 0.9009688679024191,
                                 1};

/// Row i is what a unit value at point i adds to the coefficients of Chebyshev's polynomials.
constexpr std::array<lanes, lane_count> chebyshev_weights = [] {
  const auto halved_at_ends = [](std::size_t i) { return i == 0 || i == last_lane ? 0.5 : 1.0; };
  std::array<lanes, lane_count> weights{};
  for (std::size_t i = 0; i < lane_count; ++i) {
    lanes& row = weights[i];
    row = {1, chebyshev_points[i]};
    for (std::size_t k = 2; k < lane_count; ++k) row[k] = 2 * chebyshev_points[i] * row[k - 1] - row[k - 2];
    for (std::size_t k = 0; k < lane_count; ++k) row[k] *= 2 * halved_at_ends(i) * halved_at_ends(k) / last_lane;
  }
  return weights;
}();

/// The polynomial through values at Chebyshev's points.
class interpolant {
public:
  explicit interpolant(const lanes& values) noexcept {
    for (std::size_t i = 0; i < lane_count; ++i) {
      for (std::size_t k = 0; k < lane_count; ++k) terms_[k] += values[i] * chebyshev_weights[i][k];
    }
  }

  /// About how far it is from a smooth function. The last term may vanish by symmetry, so the one before counts too.
  [[nodiscard]] double error() const noexcept {
    constexpr double usual_decay = 0.1;
    return std::abs(terms_[last_lane]) + usual_decay * std::abs(terms_[last_lane - 1]);
  }

  /// By Newton's method from `x`, within `range`.
  [[nodiscard]] least_cost minimum(double x, search_range range) const noexcept {
    constexpr int most_steps = 8;
    constexpr double negligible_step = 1e-6;
    shape here = at(x);
    for (int step = 0; step < most_steps && here.curvature > 0; ++step) {
      const double next = std::clamp(x - here.slope / here.curvature, range.low, range.high);
      if (std::abs(next - x) < negligible_step) break;
      x = next;
      here = at(x);
    }
    return {x, here.value};
  }

private:
  struct shape {
    double value = 0;
    double slope = 0;
    double curvature = 0;
  };

  /// By Clenshaw's recurrence.
  [[nodiscard]] shape at(double x) const noexcept {
    shape next;
    shape after;
    for (std::size_t k = lane_count; k-- > 0;) {
      const double factor = k == 0 ? 1 : 2;
      const shape made{factor * x * next.value + (terms_[k] - after.value),
                       factor * x * next.slope + (factor * next.value - after.slope),
                       factor * x * next.curvature + (2 * factor * next.slope - after.curvature)};
      after = next;
      next = made;
    }
    return next;
  }

  lanes terms_ = {};
};

double place_in(search_range range, double x) noexcept {
  return std::lerp(range.low, range.high, (1 + x) / 2);
}

lanes costs_across(const lane_costs& costs_at, search_range range) noexcept {
  lanes places;
  std::ranges::transform(chebyshev_points, places.begin(), [range](double x) { return place_in(range, x); });
  return costs_at(places);
}

/// Finds the minimum beside the lane `best`, given the costs across the range.
least_cost narrow_down(const lane_costs& costs_at, search_range range, lanes costs, std::size_t best,
                       double tolerance) noexcept {
  constexpr int most_rounds = 10;
  constexpr double sure_share_of_rise = 0.02;
  for (int round = 1;; ++round) {
    const std::size_t before = std::max<std::size_t>(best, 1) - 1;
    const std::size_t after = std::min(best + 1, last_lane);
    const search_range beside{chebyshev_points[before], chebyshev_points[after]};
    const least_cost found{place_in(range, chebyshev_points[best]), costs[best]};
    const interpolant curve(costs);
    const bool is_exact = curve.error() <= tolerance * found.cost;
    // At an end it is enough to know that the cost rises from there.
    const bool shows_rise = (best == 0 || best == last_lane) &&
                            curve.error() <= sure_share_of_rise * (std::max(costs[before], costs[after]) - found.cost);
    if (is_exact || shows_rise) {
      const least_cost least = curve.minimum(chebyshev_points[best], beside);
      if (least.place == chebyshev_points[best]) return found;
      if (is_exact && least.cost <= found.cost) return {place_in(range, least.place), least.cost};
    }
    if (round == most_rounds) return found;
    range = {place_in(range, beside.low), place_in(range, beside.high)};
    costs = costs_across(costs_at, range);
    best = static_cast<std::size_t>(std::ranges::min_element(costs) - costs.begin());
  }
}

}  // namespace

least_cost search_in_lanes(const lane_costs& costs_at, search_range range, double tolerance) noexcept {
  const lanes costs = costs_across(costs_at, range);
  least_cost least{range.low, std::numeric_limits<double>::infinity()};
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const bool is_dip =
        (lane == 0 || costs[lane] < costs[lane - 1]) && (lane == last_lane || costs[lane] <= costs[lane + 1]);
    if (!is_dip) continue;
    const least_cost found = narrow_down(costs_at, range, costs, lane, tolerance);
    if (found.cost < least.cost) least = found;
  }
  return least;
}

}  // namespace tickfit
