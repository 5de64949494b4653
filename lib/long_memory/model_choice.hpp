#pragma once
#include "long_memory/decay_fit.hpp"

namespace tickfit {

struct model_choice {
  decay_fit plain;   ///< ARFIMA(0, d, 0)
  decay_fit chosen;  ///< the long-memory model that d is taken from
  quantity d;
  double evidence = 0;  ///< the best short-memory BIC less the best long-memory one
  tickfit::verdict verdict = verdict::undecided;
};

/// Whether a series that forgets this share of its level at each step comes back too rarely to be told from a
/// random walk.
[[nodiscard]] bool wanders(const measured_decay& measured, double forgotten) noexcept;

/// Compares short and long memory by BIC. `magnitudes` are taken to be noisy unless they show no dependence.
[[nodiscard]] model_choice choose_model(const measured_decay& measured, bool magnitudes, bool bars) noexcept;

}  // namespace tickfit
