#pragma once
#include "tickfit/long_memory/memory.hpp"

namespace tickfit {

/// What the models are fitted to.
struct measured_decay {
  lag_array correlations = {};
  std::size_t lags = 0;
  double n = 0;            ///< values whose mean was taken off
  double effective_n = 0;  ///< the length of a Gaussian series, without ties or breaks, that would tell as much
};

/// What a model may have beside its own parameter.
enum class extra_term : std::uint8_t { none, ar, noise };

struct decay_fit {
  decay_model model = decay_model::arfima;
  extra_term term = extra_term::none;
  double value = 0;
  double extra = 0;  ///< the AR coefficient, or the share of variance that is not noise
  double error = 0;  ///< the variance left by the model's linear prediction, as a share
  bool at_bound = false;

  [[nodiscard]] int parameter_count() const noexcept { return term == extra_term::none ? 1 : 2; }
};

/// Finds the model whose predictor does best on the measured correlations, which approximates Gaussian likelihood.
[[nodiscard]] decay_fit fit_decay(const measured_decay& measured, decay_model model,
                                  extra_term term = extra_term::none) noexcept;

/// The fit's value, with an interval unless it is on a bound or no true minimum. A noisy fit always has one.
[[nodiscard]] quantity with_interval(const measured_decay& measured, const decay_fit& fit) noexcept;

/// `number` with an interval, if it has one, that also takes in that of `rival`.
[[nodiscard]] quantity widened(quantity number, const quantity& rival) noexcept;

[[nodiscard]] lag_array fitted_correlations(const measured_decay& measured, const decay_fit& fit) noexcept;

/// The error of the best predictor from `order` lags; empty if the correlations are those of no series.
[[nodiscard]] std::optional<double> autoregression_error(const measured_decay& measured, std::size_t order) noexcept;

}  // namespace tickfit
