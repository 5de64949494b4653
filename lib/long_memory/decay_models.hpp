#pragma once
#include "numeric/minimum.hpp"
#include "tickfit/long_memory/memory.hpp"

namespace tickfit {

/// The parameter's range. That of d runs past the stationary 0.5, so that a wandering series can show itself.
[[nodiscard]] search_range range_of(decay_model model) noexcept;

/// Fills in the model's correlations from lag 0 on.
void model_correlations(decay_model model, double value, std::span<double> correlations) noexcept;

/// Likewise, as they appear once the mean of `n` consecutive values is taken off.
void centred_correlations(decay_model model, double value, double n, std::span<double> correlations) noexcept;

}  // namespace tickfit
