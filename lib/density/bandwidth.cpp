#include "density/bandwidth.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace tickfit {
namespace {

constexpr double normal_peak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

// Hermite polynomials, of z squared: the normal density's derivative of that order is this times it.
double hermite4(double z2) noexcept {
  return (z2 - 6) * z2 + 3;
}
double hermite6(double z2) noexcept {
  return ((z2 - 15) * z2 + 45) * z2 - 15;
}

double lagged_product(std::span<const float> counts, std::size_t lag) noexcept {
  constexpr std::size_t width = 16;
  std::array<float, width> partial_sums{};
  std::size_t i = 0;
  for (; i + lag + width <= counts.size(); i += width) {
    for (std::size_t k = 0; k < width; ++k) partial_sums[k] += counts[i + k] * counts[i + lag + k];
  }
  double sum = 0;
  for (const float part : partial_sums) sum += double{part};
  for (; i + lag < counts.size(); ++i) sum += double{counts[i] * counts[i + lag]};
  return sum;
}

/// Estimates ∫ f^(order) f with a Gaussian pilot kernel of `width` nodes.
double density_functional(std::span<const float> counts, double samples, double width, int order) noexcept {
  constexpr double reach_in_widths = 7;
  const auto hermite = order == 4 ? hermite4 : hermite6;
  const std::size_t lags = std::min(counts.size(), static_cast<std::size_t>(reach_in_widths * width) + 1);
  double sum = 0;
  for (std::size_t lag = 0; lag < lags; ++lag) {
    const double z2 = std::pow(static_cast<double>(lag) / width, 2);
    sum += (lag == 0 ? 1 : 2) * lagged_product(counts, lag) * hermite(z2) * std::exp(-z2 / 2);
  }
  return normal_peak * sum / (samples * samples * std::pow(width, order + 1));
}

}  // namespace

double silverman_bandwidth(double scale, double samples) noexcept {
  constexpr double factor = 0.9;
  return factor * scale * std::pow(samples, -1.0 / 5);
}

double sheather_jones_bandwidth(std::span<const float> counts, double scale, double samples) noexcept {
  constexpr double normal_pilot_factor = 1.230;
  constexpr double kernel_roughness = std::numbers::inv_sqrtpi / 2;
  constexpr double min_pilot = 1;  // a narrower one would see the nodes, not the data
  const double pilot6 = std::max(min_pilot, normal_pilot_factor * scale * std::pow(samples, -1.0 / 9));
  const double psi6 = density_functional(counts, samples, pilot6, 6);
  if (psi6 >= 0) return silverman_bandwidth(scale, samples);  // only by rounding error
  const double pilot4 = std::max(min_pilot, std::pow(-2 * hermite4(0) * normal_peak / (samples * psi6), 1.0 / 7));
  const double psi4 = density_functional(counts, samples, pilot4, 4);
  if (psi4 <= 0) return silverman_bandwidth(scale, samples);
  return std::pow(kernel_roughness / (samples * psi4), 1.0 / 5);
}

}  // namespace tickfit
