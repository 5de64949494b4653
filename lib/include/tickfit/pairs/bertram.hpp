#pragma once
#include <optional>

namespace tickfit {

/// Where to trade an Ornstein-Uhlenbeck process for the most expected return per unit of time (Bertram 2010): buy at
/// the mean less `half_width`, and sell at the mean plus that.
struct bertram_levels {
  double half_width;
  double cycle;        ///< the expected time from one purchase to the next, in the unit of time of `kappa`
  double return_rate;  ///< per unit of time, after costs

  /// `cost` is that of a round trip, in the process's unit. Empty unless all three are positive, and the cycle finite.
  [[nodiscard]] static std::optional<bertram_levels> of(double kappa, double sigma, double cost) noexcept;
};

}  // namespace tickfit
