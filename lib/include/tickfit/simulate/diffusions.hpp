#pragma once
#include "tickfit/numeric/fractional_noise.hpp"

#include <cstdint>
#include <random>
#include <span>
#include <vector>

namespace tickfit {

// Each path is fixed by its seed, and starts from its stationary law. Constructors throw
// std::invalid_argument if there is none.

/// dX = kappa (mean - X) dt + sigma √X dW, by exact steps.
class cir_path {
public:
  cir_path(double kappa, double mean, double sigma, double dt, std::uint64_t seed);
  double next();

private:
  std::mt19937_64 random_;
  double shape_;
  double persistence_;
  double scale_;
  double value_ = 0;
};

/// dX = kappa (mean - X) dt + √(alpha² + lambda (X - centre)²) dW. The defaults are Li and Wang's example.
struct pearson_parameters {
  double kappa = 10;
  double mean = 0;
  double alpha = 0.31622776601683794;  // √0.1
  double lambda = 1;
  double centre = 0.05;
};

/// A Pearson diffusion by fine substeps, and its integral over time: a second-order diffusion.
class pearson_path {
public:
  pearson_path(const pearson_parameters& parameters, double dt, std::uint64_t seed);

  double next();
  /// From the first value that `next` gave, up to the one that it will give next.
  [[nodiscard]] double integral() const noexcept { return integral_; }

private:
  void advance(double length);

  pearson_parameters parameters_;
  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
  int substeps_;
  double substep_;
  double value_;
  double integral_ = 0;
};

/// dX = (A + B X) dt + sigma dW with independent noises, by exact steps.
class linear_path {
public:
  /// `drift` is B, row by row; its eigenvalues must have negative real parts.
  linear_path(std::span<const double> intercept, std::span<const double> drift, double sigma, double dt,
              std::uint64_t seed);

  /// Valid until the next call.
  std::span<const double> next();

private:
  void add_shocks(const std::vector<double>& factor);

  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
  std::vector<double> mean_;
  std::vector<double> transition_;  // these two are matrices, row by row
  std::vector<double> shock_factor_;
  std::vector<double> deviation_;
  std::vector<double> value_;
};

/// dX = kappa (mean - X) dt + sigma dB, where B is fractional Brownian motion.
struct fou_parameters {
  double hurst = 0.5;
  double kappa = 0.01;  ///< 0 gives fractional Brownian motion from `mean`
  double mean = 0;
  double sigma = 1;
};

/// Samples `dt` apart, from a stationary start. The path is drawn whole.
[[nodiscard]] std::vector<double> fou_path(const fou_parameters& parameters, double dt, std::size_t count,
                                           std::uint64_t seed);

/// Kou's (2008) model of a protein's fluctuations: dX = -friction (K * (X - mean)) dt + sigma dB, where B is
/// fractional Brownian motion and the past is weighed by K(t) = 2H (2H - 1) t^(2H - 2).
/// The variance of X is sigma² / (2 friction).
struct kou_parameters {
  double hurst = 0.7;      ///< above 0.5
  double friction = 0.01;  ///< over the mass, per unit of time to the power 2H
  double mean = 0;
  double sigma = 1;
};

/// Exact samples `dt` apart, from a stationary start. The path is drawn whole.
[[nodiscard]] std::vector<double> kou_path(const kou_parameters& parameters, double dt, std::size_t count,
                                           std::uint64_t seed);

}  // namespace tickfit
