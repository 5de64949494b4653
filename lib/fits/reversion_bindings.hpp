#pragma once
#include "fits/estimator_fit.hpp"
#include "tickfit/diffusion/reversion.hpp"

namespace tickfit {

/// A model's own parameters, between the drift's and the diagnostics that all such fits share.
template <class Estimate, std::size_t Size>
constexpr auto with_reversion(const std::array<parameter_binding<Estimate>, Size>& own) {
  constexpr auto drift = std::to_array<parameter_binding<Estimate>>({
      {"kappa", &Estimate::kappa, "1/T", "rate of reversion"},
      {"half_life", &Estimate::half_life, "T", "time for a deviation to halve"},
      {"mean", &Estimate::mean, "X", "level that the series reverts to"},
  });
  constexpr auto diagnostics = std::to_array<parameter_binding<Estimate>>({
      {"score", &Estimate::score, "", "statistic behind the verdict", false},
      {"lag", &Estimate::lag, "steps", "lag that was fitted", false},
      {"misfit", &Estimate::misfit, "", "squared Hellinger distance left", false},
  });
  std::array<parameter_binding<Estimate>, drift.size() + Size + diagnostics.size()> all{};
  std::ranges::copy(diagnostics, std::ranges::copy(own, std::ranges::copy(drift, all.begin()).out).out);
  return all;
}

}  // namespace tickfit
