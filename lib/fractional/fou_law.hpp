#pragma once
#include "fractional/octaves.hpp"

namespace tickfit {

/// The logarithms of the octaves' mean squares and, last, of the window's variance.
inline constexpr int fou_statistics = max_octaves + 1;
using fou_vector = Eigen::Matrix<double, fou_statistics, 1>;
using fou_matrix = Eigen::Matrix<double, fou_statistics, fou_statistics>;

/// A stationary fractional Ornstein-Uhlenbeck process under independent noise, with time in steps.
/// Kou's process has the same variance and the same shortest moves, and differs only in its correlation.
struct fou_law {
  double step_variance = 1;
  double hurst = 0.5;
  double rate = 0.01;
  double noise_variance = 0;
  bool kou = false;  ///< the pull acts on the whole past; hurst is then at least 0.5

  /// Of the process itself, without the noise.
  [[nodiscard]] double variance() const noexcept;
  /// One less the autocorrelation.
  [[nodiscard]] double decorrelation(double lag) const noexcept;
  /// The variance of the mean of `count` samples, as a share of `variance`.
  [[nodiscard]] double mean_share(double count) const noexcept;

  /// The statistics of a window of `count` samples, in expectation and before their logarithm is taken.
  [[nodiscard]] fou_vector expected(double count) const noexcept;
  /// The covariance of the statistics. The variance is about the true mean unless `centred`.
  [[nodiscard]] fou_matrix covariance(double count, bool centred) const noexcept;

  /// The rate at which the process has this variance (Hu and Nualart 2010).
  [[nodiscard]] static double ergodic_rate(double step_variance, double hurst, double variance) noexcept;
};

}  // namespace tickfit
