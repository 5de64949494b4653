#include "tickfit/pairs/bertram.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace tickfit {
namespace {

/// Dawson's integral F(y), and y - F(y). Each is a series of positive terms, so neither cancels.
struct dawson_integral {
  explicit dawson_integral(double y) noexcept {
    double term = y * std::exp(-y * y);
    for (int power = 0; term > value * std::numeric_limits<double>::epsilon() || power < 2; ++power) {
      const double share = 1.0 / (2 * power + 1);
      value += term * share;
      shortfall += term * (1 - share);
      term *= y * y / (power + 1);
    }
  }

  double value = 0;
  double shortfall = 0;
};

}  // namespace

std::optional<bertram_levels> bertram_levels::of(double kappa, double sigma, double cost) noexcept {
  constexpr double largest_scaled_cost = 25;  // beyond it exp(y²) overflows
  constexpr int most_iterations = 30;
  constexpr double tolerance = 1e-13;
  const double unit = sigma / std::sqrt(kappa);
  const double scaled_cost = cost / (2 * unit);
  if (!(cost > 0 && scaled_cost > 0 && scaled_cost < largest_scaled_cost)) return std::nullopt;

  // The best half-width, in that unit, solves y - F(y) = scaled_cost.
  double y = std::max(scaled_cost, std::cbrt(1.5 * scaled_cost));
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const dawson_integral dawson(y);
    const double step = (dawson.shortfall - scaled_cost) / (2 * y * dawson.value);
    y -= step;
    if (std::abs(step) < tolerance * y) break;
  }
  const double erfi = 2 * std::numbers::inv_sqrtpi * std::exp(y * y) * dawson_integral(y).value;
  const double cycle = 2 * std::numbers::pi * erfi / kappa;
  if (!std::isfinite(cycle)) return std::nullopt;
  return bertram_levels{y * unit, cycle, (2 * y * unit - cost) / cycle};
}

}  // namespace tickfit
