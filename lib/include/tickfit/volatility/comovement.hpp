#pragma once
#include "tickfit/core/outcome.hpp"
#include "tickfit/core/tick.hpp"
#include "tickfit/volatility/variance_mix.hpp"

namespace tickfit {

struct comovement_estimate {
  parameter beta;
  parameter correlation;
};

/// A series' beta and correlation to a benchmark, with a memory that fades. Short steps are summed over about two
/// minutes first, because trades that are not simultaneous hide correlation (Epps 1979). O(1) a step.
class comovement {
public:
  /// The moves of the two over one step of this length.
  void push(double own, double benchmark, duration step) noexcept;
  /// Empty until it has 60 steps, which span some minutes, and both have moved.
  [[nodiscard]] comovement_estimate solve() const noexcept;

private:
  [[nodiscard]] moving_averages::values weights() const noexcept;

  double kept_ = 0;  // of the two fading sums, at each step
  double own_ = 0;
  double benchmark_ = 0;
  moving_averages products_;
  moving_averages own_squares_;
  moving_averages benchmark_squares_;
  moving_averages squared_scores_;  // of the benchmark times the residual
};

}  // namespace tickfit
