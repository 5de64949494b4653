#pragma once
#include "tickfit/diffusion/ou.hpp"

namespace tickfit {

/// Weights that were fitted to a window make even unrelated legs seem to revert in it. This puts what the legs' test
/// says of reversion in place of what `result` found in their spread alone.
void allow_for_hedge(const two_way_estimate& tested, const window_options& options, ou_estimate& result) noexcept;

}  // namespace tickfit
