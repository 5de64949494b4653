#include "tickfit/numeric/fractional_noise.hpp"

#include "numeric/levinson.hpp"
#include "numeric/mittag_leffler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <stdexcept>
#include <string>
#include <unsupported/Eigen/FFT>

namespace tickfit {
namespace {

/// `covariance(lag)` is called for lags 0, 1, ... in order.
template <class Covariance>
std::vector<double> stationary_gaussian(std::size_t count, std::uint64_t seed, Covariance covariance) {
  if (count > max_fractional_draw) {
    throw std::invalid_argument("a path with long memory has at most " + std::to_string(max_fractional_draw) +
                                " steps, not " + std::to_string(count));
  }
  const std::size_t half = std::bit_ceil(std::max<std::size_t>(count, 2));
  std::vector<double> circle(2 * half);
  for (std::size_t lag = 0; lag <= half; ++lag) circle[lag] = covariance(lag);
  for (std::size_t lag = 1; lag < half; ++lag) circle[2 * half - lag] = circle[lag];

  Eigen::FFT<double> fft;
  fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  std::vector<std::complex<double>> spectrum;
  fft.fwd(spectrum, circle);
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal;
  for (std::size_t k = 0; k <= half; ++k) {
    const bool real = k == 0 || k == half;
    const double power = std::max(0.0, spectrum[k].real()) * static_cast<double>(real ? 2 * half : half);
    spectrum[k] = std::sqrt(power) * std::complex<double>{normal(random), real ? 0 : normal(random)};
  }
  fft.inv(circle, spectrum);
  circle.resize(count);
  return circle;
}

}  // namespace

double fractional_noise_correlation(double hurst, std::size_t lag) noexcept {
  const double power = 2 * hurst;
  if (lag < 2) return lag == 0 ? 1 : std::exp2(power - 1) - 1;
  // The plain second difference of k^2H cancels to nothing at long lags.
  const auto k = static_cast<double>(lag);
  return std::pow(k, power) * (std::expm1(power * std::log1p(1 / k)) + std::expm1(power * std::log1p(-1 / k))) / 2;
}

std::vector<double> fractional_noise(double hurst, std::size_t count, std::uint64_t seed) {
  if (!(hurst > 0 && hurst < 1)) throw std::invalid_argument("hurst must lie between 0 and 1");
  return stationary_gaussian(count, seed, [&](std::size_t lag) { return fractional_noise_correlation(hurst, lag); });
}

std::vector<double> arfima_noise(double d, std::size_t count, std::uint64_t seed) {
  if (!(std::abs(d) < 0.5)) throw std::invalid_argument("d must lie between -0.5 and 0.5");
  double covariance = std::tgamma(1 - 2 * d) / std::pow(std::tgamma(1 - d), 2);
  return stationary_gaussian(count, seed, [&](std::size_t lag) {
    const auto k = static_cast<double>(lag);
    if (lag > 0) covariance *= (k - 1 + d) / (k - d);
    return covariance;
  });
}

std::vector<double> kou_noise(double hurst, double rate, std::size_t count, std::uint64_t seed) {
  if (!(hurst > 0.5 && hurst < 1)) throw std::invalid_argument("Kou's model needs a hurst between 0.5 and 1");
  // The embedding is a covariance only if the correlation's swing has died out within it.
  constexpr double damping_times = 20;
  const double damping = -rate * std::cos(std::numbers::pi / (2 * hurst));
  const double least_count = damping_times / damping;
  if (!(least_count >= 0 && least_count <= max_fractional_draw)) {
    throw std::invalid_argument("this path needs more than " + std::to_string(max_fractional_draw) +
                                " steps to settle; ask for more friction, or a longer step");
  }
  const mittag_leffler correlation(2 * hurst, 1, HUGE_VAL);
  std::vector<double> path =
      stationary_gaussian(std::max(count, static_cast<std::size_t>(least_count)), seed,
                          [&](std::size_t lag) { return correlation(rate * static_cast<double>(lag)); });
  path.resize(count);
  return path;
}

std::array<double, whitening_order + 1> whitening_filter(double hurst) noexcept {
  std::array<double, whitening_order + 1> correlation{};
  for (std::size_t lag = 0; lag <= whitening_order; ++lag) correlation[lag] = fractional_noise_correlation(hurst, lag);
  std::array<double, whitening_order + 1> taps{};
  const double scale = 1 / std::sqrt(levinson(correlation, taps).value_or(1));
  for (double& tap : taps) tap *= scale;
  return taps;
}

}  // namespace tickfit
