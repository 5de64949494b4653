#pragma once
#include "tickfit/window/sliding_sum.hpp"
#include "tickfit/window/step_moments.hpp"

namespace tickfit {

class state_archive;

/// Least squares of steps on levels, after both have passed the filter that whitens fractional noise of
/// a given Hurst exponent. It is the discrete, stable form of Kleptsyna and Le Breton's (2002) estimator.
class whitened_regression {
public:
  static constexpr std::size_t least_window = 512;  ///< fewer samples give no answer

  struct rate {
    double value = 0;  ///< of reversion, a step
    double se = 0;
    double step_sigma = 0;
  };

  explicit whitened_regression(std::size_t window);

  /// Empties the sums; the next `advance` filters the whole window anew.
  void restart(double hurst) noexcept;
  void advance(const sample_ring& ring) noexcept;

  [[nodiscard]] double hurst() const noexcept { return hurst_; }
  /// About `mean` if that is known. Empty if too few steps are left, or they revert at once.
  [[nodiscard]] std::optional<rate> solve(const sample_ring& ring, std::optional<double> mean) const noexcept;

  void exchange_state(state_archive& archive);

private:
  [[nodiscard]] step_moments terms(const sample_ring& ring, std::uint64_t first, std::size_t count) const noexcept;

  double hurst_ = 0;
  std::vector<double> taps_;
  sliding_sum<step_moments> sum_;
};

}  // namespace tickfit
