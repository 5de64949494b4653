#include "long_memory/decay_models.hpp"

#include "tickfit/numeric/fractional_noise.hpp"

#include <functional>
#include <numeric>

namespace tickfit {
namespace {

/// The variance of the mean of n values, over that of one.
double variance_of_mean(decay_model model, double value, double n) noexcept {
  switch (model) {
  case decay_model::arfima: {
    const double d = value;
    // Γ(n + 1 + d) / Γ(n - d), to a relative error of n^-4; logarithms of the two would cancel near d = 0.5.
    const double rising = std::pow(n, 1 + 2 * d) * (1 - d * (1 + d) * (1 + 2 * d) / (6 * n * n));
    return (std::tgamma(1 - d) / std::tgamma(1 + d) * rising + d) / ((1 + 2 * d) * n * n);
  }
  case decay_model::fgn: return std::pow(n, 2 * value - 2);
  case decay_model::ar1:
    return ((1 + value) / (1 - value) - 2 * value * (1 - std::pow(value, n)) / (n * (1 - value) * (1 - value))) / n;
  case decay_model::ma1: break;
  }
  return (1 + 2 * (1 - 1 / n) * value / (1 + value * value)) / n;
}

}  // namespace

search_range range_of(decay_model model) noexcept {
  constexpr auto ranges = std::to_array<search_range>({{-0.49, 0.99}, {0.01, 0.999}, {-0.999, 0.9999}, {-0.99, 0.99}});
  return ranges[static_cast<std::size_t>(model)];
}

void model_correlations(decay_model model, double value, std::span<double> correlations) noexcept {
  correlations[0] = 1;
  const std::span later = correlations.subspan(1);
  switch (model) {
  case decay_model::arfima: {
    // The ratios of neighbours come first, in a loop that vectorises.
    int earlier = 0;
    for (double& ratio : later) {
      ratio = (earlier + value) / (earlier + 1 - value);
      ++earlier;
    }
    std::partial_sum(later.begin(), later.end(), later.begin(), std::multiplies{});
    break;
  }
  case decay_model::fgn:
    for (std::size_t lag = 1; lag <= later.size(); ++lag) correlations[lag] = fractional_noise_correlation(value, lag);
    break;
  case decay_model::ar1:
    for (std::size_t lag = 1; lag <= later.size(); ++lag) correlations[lag] = correlations[lag - 1] * value;
    break;
  case decay_model::ma1:
    std::ranges::fill(later, 0);
    if (!later.empty()) later[0] = value / (1 + value * value);
    break;
  }
}

void centred_correlations(decay_model model, double value, double n, std::span<double> correlations) noexcept {
  constexpr double gap = 1e-6;  // at d = 0.5 the result is 0/0, though continuous
  if (model == decay_model::arfima && std::abs(value - 0.5) < gap) value = 0.5 - gap;
  model_correlations(model, value, correlations);
  const double lost = variance_of_mean(model, value, n);
  for (double& correlation : correlations) correlation = (correlation - lost) / (1 - lost);
}

}  // namespace tickfit
