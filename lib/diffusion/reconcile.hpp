#pragma once
#include "diffusion/event_fit.hpp"
#include "tickfit/diffusion/reversion.hpp"

namespace tickfit {

/// Holds a fit of the lag tables, if `result` has one, against the fit in event time. Where stale prices or lasting
/// noise distort the tables, the interval of kappa spans both. Where bad runs or changes of level spoil them, or they
/// give no answer, the fit in event time stands alone. Returns whether kappa is still that of the tables.
bool reconcile_reversion(const sample_ring& ring, double dt, const event_sums& events,
                         const event_sums::window_totals& totals, reversion_estimate& result) noexcept;

}  // namespace tickfit
