#pragma once
#include "diffusion/lag_choice.hpp"
#include "tickfit/diffusion/reversion.hpp"

namespace tickfit {

/// The Dickey-Fuller 5% point for a regression with a constant.
inline constexpr double critical_score = -2.9;

/// Reports the drift of `fit`, a fit at the chosen lag, and gives the verdict. `weighs_rows` says that
/// its rows were weighted by their own variances.
void report_reversion(const sample_ring& ring, const window_options& options, lag_choice& choice, const lag_fit& fit,
                      bool weighs_rows, reversion_estimate& result) noexcept;

/// Gives the verdict on the kappa of `result` from its score, unless it is `vetoed`, and with `reverting` the half-life
/// and the mean. Their intervals are widened, since a window that only just passes has been picked for seeming to
/// revert.
void report_verdict(double score, bool vetoed, const parameter& mean, reversion_estimate& result) noexcept;

/// What quote noise does to the noise variance at the chosen lag. It adds the same at every lag, so the
/// difference between two lags cancels it.
struct quote_noise_correction {
  double variance_factor = 1;
  double error_factor = 1;  ///< for the relative error

  [[nodiscard]] static quote_noise_correction of(const lag_choice& choice) noexcept;
};

}  // namespace tickfit
