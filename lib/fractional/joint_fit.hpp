#pragma once
#include "fractional/fou_law.hpp"

#include <optional>

namespace tickfit {

/// The fractional Ornstein-Uhlenbeck law that best explains the octaves and the window's variance at once,
/// by generalised least squares on their logarithms.
struct joint_fit {
  fou_law law;
  Eigen::Matrix4d covariance;  ///< of (ln step_variance, hurst, ln rate, noise_variance)
  double misfit = 0;           ///< chi-squared, with 3 fewer degrees than octaves
  bool hurst_at_bound = false;
  bool too_slow = false;  ///< the rate is at its least, one over the window
  bool too_fast = false;  ///< the rate is at its greatest, one a step

  /// `variance` is in the octaves' unit. Empty if the statistics do not determine the law.
  [[nodiscard]] static std::optional<joint_fit> of(const octaves& data, double variance, double count, bool averaged,
                                                   bool kou = false) noexcept;
};

}  // namespace tickfit
