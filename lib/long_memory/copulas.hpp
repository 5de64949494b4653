#pragma once
#include "numeric/minimum.hpp"
#include "tickfit/long_memory/memory.hpp"

namespace tickfit {

// Every family is independence at theta = 0.

[[nodiscard]] search_range range_of(copula_family family) noexcept;

/// The theta whose Spearman's rho, or Kendall's tau, is nearest to the given one.
[[nodiscard]] double theta_from_spearman(copula_family family, double rho) noexcept;
[[nodiscard]] double theta_from_kendall(copula_family family, double tau) noexcept;

/// What `log_density` takes for the uniform value u: its normal score for the Gaussian family, else u.
[[nodiscard]] double copula_argument(copula_family family, double u) noexcept;
[[nodiscard]] double log_density(copula_family family, double theta, double u, double v) noexcept;

/// The copula's slope in theta at independence is the product of this function of u and of v.
[[nodiscard]] double slope_factor(copula_family family, double u) noexcept;

}  // namespace tickfit
