#include "fits/reversion_bindings.hpp"
#include "tickfit/diffusion/ou.hpp"

namespace tickfit {
namespace {

constexpr auto bindings = with_reversion(std::to_array<parameter_binding<ou_estimate>>({
    {"sigma", &ou_estimate::sigma, "X/√T", "scale of the ordinary move"},
    {"z", &ou_estimate::z, "", "distance from the mean, in stationary deviations"},
    {"realized_vol", &ou_estimate::realized_vol, "X/√T", "volatility, jumps included"},
    {"kappa_ols", &ou_estimate::kappa_ols, "1/T", "least squares' rate, for comparison"},
}));

}  // namespace

fit_declaration declare_ou() {
  return {.name = "ou",
          .summary = "mean reversion, by a robust Ornstein-Uhlenbeck fit",
          .options = {},
          .headline = {"half_life", "kappa", "kappa_ols", "mean", "z", "sigma", "realized_vol"},
          .roles = {role::verdict, role::half_life, role::volatility},
          .by_default = true,
          .parameters = declare_parameters<bindings>,
          .make = make_without_options<ou_estimator, bindings>};
}

}  // namespace tickfit
