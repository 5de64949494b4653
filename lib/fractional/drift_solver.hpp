#pragma once
#include "tickfit/fractional/drift.hpp"

namespace tickfit {

/// One method of finding a drift's parameters. `drift_estimator` makes only the one that is chosen, and forwards to it.
class drift_solver {
public:
  virtual ~drift_solver() = default;

  /// A method that reads the ring afresh at each solve needs none of these three.
  virtual void advance(const sample_ring& /*ring*/) noexcept {}
  virtual void rebuild(const sample_ring& /*ring*/) noexcept {}
  virtual void exchange_state(state_archive& /*archive*/) {}

  /// `result` comes with the status `ok`, the ring's count and flags, and H and sigma. The answer must depend on
  /// the samples and the inputs alone: whatever a solve keeps is a cache.
  virtual void solve(const sample_ring& ring, const drift_input_values& inputs, drift_estimate& result) = 0;
};

// The options have been checked, and outlive the solver. Each throws std::invalid_argument if it cannot meet them.

[[nodiscard]] std::unique_ptr<drift_solver> make_least_squares_solver(const window_options& window,
                                                                      const drift_options& options);
[[nodiscard]] std::unique_ptr<drift_solver> make_signature_solver(const window_options& window,
                                                                  const drift_options& options);
[[nodiscard]] std::unique_ptr<drift_solver> make_distance_solver(const window_options& window,
                                                                 const drift_options& options);
[[nodiscard]] std::unique_ptr<drift_solver> make_likelihood_solver(const window_options& window,
                                                                   const drift_options& options);

}  // namespace tickfit
