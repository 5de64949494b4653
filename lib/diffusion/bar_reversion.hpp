#pragma once
#include "diffusion/bar_segments.hpp"
#include "diffusion/bar_volatility.hpp"
#include "tickfit/diffusion/ou.hpp"

namespace tickfit {

class state_archive;

/// A window that only just passed the test reverted partly by luck, so the upper end goes further than kappa's says.
[[nodiscard]] quantity selected_half_life(const quantity& kappa, double p_value) noexcept;

/// What `ou_estimator` does on bars; see docs/methods.md.
class bar_reversion {
public:
  explicit bar_reversion(const window_options& options);

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;
  /// All but `z`, `window_z` and `kappa_ols`. The robust fit of the `ladder` gives `sigma`.
  [[nodiscard]] ou_estimate solve(const sample_ring& ring, const lag_ladder& ladder) const noexcept;
  /// From the two tests alone, without the robust fit.
  [[nodiscard]] bool rules_out_reversion(const sample_ring& ring, double p_value) const noexcept;

  void exchange_state(state_archive& archive);

private:
  /// Leaves kappa per step.
  void fit_reversion(const sample_ring& ring, const lag_ladder& ladder, const bar_steps& steps,
                     ou_estimate& result) const noexcept;

  window_options options_;
  two_way_test test_;
  bar_volatility volatility_;
  bar_segments segments_;
};

}  // namespace tickfit
