#pragma once
#include "fractional/levinson.hpp"
#include "tickfit/simulate/fractional.hpp"

#include <algorithm>
#include <array>

namespace tickfit {

/// How far back the filter looks; 64 leaves a bias.
inline constexpr std::size_t whitening_order = 256;

/// The taps that turn fractional Gaussian noise of unit variance into white noise of unit variance.
/// The first multiplies the newest value.
[[nodiscard]] inline std::array<double, whitening_order + 1> whitening_filter(double hurst) noexcept {
  std::array<double, whitening_order + 1> correlation{};
  for (std::size_t lag = 0; lag <= whitening_order; ++lag) correlation[lag] = fractional_noise_correlation(hurst, lag);
  std::array<double, whitening_order + 1> taps{};
  const double scale = 1 / std::sqrt(levinson(correlation, taps).value_or(1));
  for (double& tap : taps) tap *= scale;
  return taps;
}

}  // namespace tickfit
