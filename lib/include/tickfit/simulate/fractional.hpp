#pragma once
#include <cstddef>
#include <cstdint>
#include <vector>

namespace tickfit {

// Paths with long memory are drawn whole, by circulant embedding (Davies and Harte 1987), which is exact.
// The seed fixes each. All throw std::invalid_argument on a parameter out of range.

/// The most values in one draw, substeps included; it then takes about 2 GiB.
inline constexpr std::size_t max_fractional_draw = std::size_t{1} << 24U;

/// The correlation of unit steps of fractional Brownian motion, `lag` apart.
[[nodiscard]] double fractional_noise_correlation(double hurst, std::size_t lag) noexcept;

/// Fractional Gaussian noise of unit variance; 0 < hurst < 1.
[[nodiscard]] std::vector<double> fractional_noise(double hurst, std::size_t count, std::uint64_t seed);

/// Gaussian ARFIMA(0, d, 0) with innovations of unit variance; |d| < 0.5.
[[nodiscard]] std::vector<double> arfima_noise(double d, std::size_t count, std::uint64_t seed);

/// dX = kappa (mean - X) dt + sigma dB, where B is fractional Brownian motion.
struct fou_parameters {
  double hurst = 0.5;
  double kappa = 0.01;  ///< 0 gives fractional Brownian motion from `mean`
  double mean = 0;
  double sigma = 1;
};

/// Samples `dt` apart, from a stationary start.
[[nodiscard]] std::vector<double> fou_path(const fou_parameters& parameters, double dt, std::size_t count,
                                           std::uint64_t seed);

}  // namespace tickfit
