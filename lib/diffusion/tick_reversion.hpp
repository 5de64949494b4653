#pragma once
#include "diffusion/event_sums.hpp"
#include "tickfit/diffusion/ou.hpp"

namespace tickfit {

class state_archive;

/// What `ou_estimator` does on ticks; see docs/methods.md.
class tick_reversion {
public:
  struct answer {
    ou_estimate estimate;       ///< all but `z`, `window_z` and `kappa_ols`
    bool is_clean = false;      ///< the window shows no noise, bad prints or stale prices
    double noise_variance = 0;  ///< of a print, at the most
  };

  explicit tick_reversion(const window_options& options) : options_(options), events_(options) {}

  void advance(const sample_ring& ring) noexcept { events_.advance(ring); }
  void rebuild(const sample_ring& ring) noexcept { events_.rebuild(ring); }
  [[nodiscard]] answer solve(const sample_ring& ring, const lag_ladder& ladder) const noexcept;

  void exchange_state(state_archive& archive);

private:
  window_options options_;
  event_sums events_;
};

}  // namespace tickfit
