#pragma once
#include "tickfit/window/sample_ring.hpp"

namespace tickfit {

/// How little a window says of the law of its levels, beside as many independent draws.
struct persistence {
  double effective_share = 1;  ///< independent draws for each sample
  double signal_share = 1;     ///< of the variance; the rest is noise that fades much sooner than the level
  double log_scale_se = 0;     ///< what changing volatility adds to the error of the logarithm of the scale
  bool stale_legs = false;     ///< many samples join a fresh price to an old one, which is noise of unknown size

  /// From the changes that lead to at most 4,096 evenly spread samples. Values outside (low, high) are left out.
  [[nodiscard]] static persistence of(const sample_ring& ring, double low, double high) noexcept;
};

}  // namespace tickfit
