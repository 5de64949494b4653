#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace tickfit {

// Noise with long memory is drawn whole, by circulant embedding (Davies and Harte 1987), which is exact.
// The seed fixes the draw. Draws throw std::invalid_argument on a parameter out of range.

/// The most values in one draw, substeps included; it then takes about 2 GiB.
inline constexpr std::size_t max_fractional_draw = std::size_t{1} << 24U;

/// The correlation of unit steps of fractional Brownian motion, `lag` apart.
[[nodiscard]] double fractional_noise_correlation(double hurst, std::size_t lag) noexcept;

/// Fractional Gaussian noise of unit variance; 0 < hurst < 1.
[[nodiscard]] std::vector<double> fractional_noise(double hurst, std::size_t count, std::uint64_t seed);

/// Gaussian ARFIMA(0, d, 0) with innovations of unit variance; |d| < 0.5.
[[nodiscard]] std::vector<double> arfima_noise(double d, std::size_t count, std::uint64_t seed);

/// Kou's process, with unit variance and the correlation E_2H(-(rate lag)^2H), where E is Mittag-Leffler's function;
/// 0.5 < hurst < 1. `rate` is per step.
[[nodiscard]] std::vector<double> kou_noise(double hurst, double rate, std::size_t count, std::uint64_t seed);

/// How far back the whitening filter looks; 64 leaves a bias.
inline constexpr std::size_t whitening_order = 256;

/// The taps that turn fractional Gaussian noise of unit variance into white noise of unit variance.
/// The first multiplies the newest value.
[[nodiscard]] std::array<double, whitening_order + 1> whitening_filter(double hurst) noexcept;

}  // namespace tickfit
