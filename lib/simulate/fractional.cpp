#include "tickfit/simulate/fractional.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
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
  for (std::size_t lag = 0; lag <= half; ++lag) circle[(2 * half - lag) % (2 * half)] = circle[lag] = covariance(lag);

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
    return lag == 0 ? covariance : covariance *= (k - 1 + d) / (k - d);
  });
}

std::vector<double> fou_path(const fou_parameters& parameters, double dt, std::size_t count, std::uint64_t seed) {
  const auto [hurst, kappa, mean, sigma] = parameters;
  constexpr double most_decay_per_substep = 0.01;
  constexpr double relaxation_times = 10;
  const double substeps = kappa > 0 ? std::max(4.0, std::ceil(kappa * dt / most_decay_per_substep)) : 1;
  const double substep = dt / substeps;
  const double burn_in = kappa > 0 ? std::ceil(relaxation_times / (kappa * substep)) : 0;
  const double length = burn_in + static_cast<double>(count) * substeps;
  if (!(length <= max_fractional_draw)) {
    throw std::invalid_argument("this path needs more than " + std::to_string(max_fractional_draw) +
                                " substeps; ask for fewer ticks, or a kappa nearer to 0.01 a step");
  }
  const std::vector<double> shocks = fractional_noise(hurst, static_cast<std::size_t>(length), seed);
  const double persistence = std::exp(-kappa * substep);
  const double shock_scale = std::sqrt(persistence) * sigma * std::pow(substep, hurst);
  auto shock = shocks.begin();
  double deviation = 0;
  const auto advance = [&](double steps) {
    for (const auto end = shock + static_cast<std::ptrdiff_t>(steps); shock != end; ++shock)
      deviation = persistence * deviation + shock_scale * *shock;
  };
  advance(burn_in);
  std::vector<double> path(count);
  for (double& value : path) {
    value = mean + deviation;
    advance(substeps);
  }
  return path;
}

}  // namespace tickfit
