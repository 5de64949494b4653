#pragma once
#include "long_memory/decay_fit.hpp"
#include "numeric/lane_search.hpp"

namespace tickfit {

/// The correlations of eight models, by lag.
using lane_correlations = std::array<lanes, max_memory_lag + 1>;

/// The covariances, at lags 0 and 1, of the errors that each model's predictor makes on the measured series.
struct prediction_errors {
  lanes variance = {};  ///< huge where the correlations are those of no series
  lanes lagged = {};
};

/// The predictors use `order` lags.
[[nodiscard]] prediction_errors predict(const measured_decay& measured, const lane_correlations& models,
                                        std::size_t order) noexcept;

}  // namespace tickfit
