#pragma once
#include "tickfit/diffusion/lag_table.hpp"

#include <optional>

namespace tickfit {

/// The integral of exp(-rate t) from 0 to `steps`.
[[nodiscard]] double decayed_span(double rate, double steps) noexcept;

/// The minimum Hellinger distance fit, at one lag, of
/// increment = drift + slope * (level - mean_level) + normal noise. Values are in the samples' unit.
struct lag_fit {
  // Both were fitted to the shrinkage seen in simulations.
  static constexpr double sparse_pairs_base = 2.7;
  static constexpr double sparse_pairs_per_lag = 0.3;

  double lag = 0;
  double pairs = 0;
  double mean_level = 0;
  double drift = 0;
  double drift_se = 0;
  double slope = 0;
  double slope_se = 0;
  double noise_variance = 0;       ///< for averaged samples, the hidden process's
  double variance_per_column = 0;  ///< turns a fitted variance in columns into that
  double instrument_strength = 0;  ///< the rows' spread in pairs; white noise scores under 50
  double misfit = 0;               ///< the squared Hellinger distance left

  /// How much of a deviation is left after one lag.
  [[nodiscard]] double persistence() const noexcept;
  /// The rate of reversion per step, before any correction for bias.
  [[nodiscard]] double rate() const noexcept;
  /// A Hellinger fit shrinks the variance of a row of n pairs by 1 + this / n.
  [[nodiscard]] double sparse_row_pairs() const noexcept { return sparse_pairs_base + sparse_pairs_per_lag * lag; }
  /// The variance that unit noise builds up over `steps` at this rate.
  [[nodiscard]] double variance_over(double steps) const noexcept;
};

/// Empty if the lag is unusable: the price changes too rarely at it, or the fit does not converge.
[[nodiscard]] std::optional<lag_fit> fit_lag(const lag_table& table, bool averaged) noexcept;

}  // namespace tickfit
