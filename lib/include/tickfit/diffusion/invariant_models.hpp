#pragma once
#include "tickfit/diffusion/invariant_model.hpp"

#include <memory>
#include <optional>

namespace tickfit {

/// What the user knows. An invariant density is blind to the clock, so it gives rates only if the noise is known.
struct known_values {
  std::optional<double> sigma = std::nullopt;  ///< of each coordinate's noise, independent of the others'
  std::optional<double> mean = std::nullopt;   ///< of every coordinate; for the normal models only
};

/// Independent coordinates, dX = kappa (mean - X) dt + sigma dW: a normal law of variance sigma² / (2 kappa).
[[nodiscard]] std::unique_ptr<invariant_model> make_ou_model(std::size_t dimension, const known_values& known = {});

/// Two coordinates, dX = (A + B X) dt + sigma dW with B symmetric: a normal law of covariance -sigma² B⁻¹ / 2.
[[nodiscard]] std::unique_ptr<invariant_model> make_linear_model(const known_values& known = {});

/// dX = kappa (mean - X) dt + sigma √X dW: a gamma law.
[[nodiscard]] std::unique_ptr<invariant_model> make_cir_model(const known_values& known = {});

/// dX = kappa (mean - X) dt + √(p0 + p1 y + lambda y²) dW, y = X - mean: a Pearson law, which gives each
/// coefficient over kappa.
[[nodiscard]] std::unique_ptr<invariant_model> make_pearson_model();

}  // namespace tickfit
