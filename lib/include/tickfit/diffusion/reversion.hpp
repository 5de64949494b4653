#pragma once
#include "tickfit/core/outcome.hpp"

namespace tickfit {

/// What every fit with the drift kappa (mean - X) reports.
struct reversion_estimate : outcome {
  parameter kappa;  ///< the rate of reversion, corrected for bias; it may be 0 or less
  // These two come only with the verdict `reverting`.
  parameter half_life;
  parameter mean;

  parameter p_value;  ///< the verdict is `reverting` if it is below 0.05
  parameter score;    ///< the Dickey-Fuller statistic behind the verdict
  parameter lag;      ///< in steps
  parameter misfit;   ///< the squared Hellinger distance; about 5/n if the model is right
};

/// ln 2 / kappa, for a positive kappa. Its upper end is absent if kappa's interval reaches 0.
[[nodiscard]] quantity half_life_of(const quantity& kappa) noexcept;

}  // namespace tickfit
