#pragma once
#include "tickfit/fractional/hurst.hpp"
#include "tickfit/fractional/whitened_regression.hpp"
#include "tickfit/window/window_cursor.hpp"

namespace tickfit {

class state_archive;

enum class fou_method : std::uint8_t {
  joint,       ///< every parameter, and quote noise, from the variations and the variance at once
  ergodic,     ///< the two-scale hurst and sigma, then kappa from the variance (Hu and Nualart 2010)
  likelihood,  ///< whitened least squares; for clean data
};

struct fou_options {
  fou_method method = fou_method::joint;
  // Known values, for the other two methods. `ergodic` takes hurst and sigma together or not at all.
  std::optional<double> hurst = std::nullopt;
  std::optional<double> sigma = std::nullopt;
  std::optional<double> mean = std::nullopt;
};

/// dX = kappa (mean - X) dt + sigma dB, where B is fractional Brownian motion.
struct fou_estimate : outcome {
  parameter kappa;
  // These two come only with the verdict `reverting`.
  parameter half_life;
  parameter mean;

  parameter hurst;
  parameter sigma;
  parameter relaxations;  ///< kappa times the window's length, which sets kappa's precision
};

/// The fractional Ornstein-Uhlenbeck fit. O(1) a sample and a solve; see `windowed` for its use.
class fou_estimator {
public:
  /// Throws std::invalid_argument if the options do not go together.
  explicit fou_estimator(const window_options& window, const fou_options& options = {});

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;
  [[nodiscard]] fou_estimate solve(const sample_ring& ring) const noexcept;

  void exchange_state(state_archive& archive);

private:
  struct found;

  void follow_hurst(const sample_ring& ring) noexcept;
  [[nodiscard]] std::optional<found> solve_joint(const sample_ring& ring, double variance,
                                                 outcome& result) const noexcept;
  [[nodiscard]] std::optional<found> solve_ergodic(const sample_ring& ring, double variance,
                                                   outcome& result) const noexcept;
  [[nodiscard]] std::optional<found> solve_likelihood(const sample_ring& ring, outcome& result) const noexcept;

  window_options window_;
  fou_options options_;
  hurst_estimator roughness_;
  level_sum levels_;
  /// For `likelihood`: one at a known hurst, or two astride an estimated one.
  std::vector<whitened_regression> regressions_;
  block_clock clock_;
};

}  // namespace tickfit
