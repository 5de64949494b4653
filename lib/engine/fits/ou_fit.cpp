#include "engine/fits/estimator_fit.hpp"
#include "tickfit/diffusion/ou.hpp"

namespace tickfit {
namespace {

constexpr auto bindings = std::to_array<parameter_binding<ou_estimate>>({
    {"kappa", &ou_estimate::kappa, "1/T", "rate of reversion"},
    {"half_life", &ou_estimate::half_life, "T", "time for a deviation to halve"},
    {"mean", &ou_estimate::mean, "X", "level that the series reverts to"},
    {"sigma", &ou_estimate::sigma, "X/√T", "scale of the ordinary move"},
    {"z", &ou_estimate::z, "", "distance from the mean, in stationary deviations"},
    {"realized_vol", &ou_estimate::realized_vol, "X/√T", "volatility, jumps included"},
    {"kappa_ols", &ou_estimate::kappa_ols, "1/T", "least squares' rate, for comparison"},
    {"score", &ou_estimate::score, "", "statistic behind the verdict", false},
    {"lag", &ou_estimate::lag, "steps", "lag that was fitted", false},
    {"misfit", &ou_estimate::misfit, "", "squared Hellinger distance left", false},
});

std::unique_ptr<fit> make(const fit_context& context) {
  return std::make_unique<estimator_fit<ou_estimator, bindings>>(context.window);
}

}  // namespace

fit_declaration declare_ou() {
  return {.name = "ou",
          .summary = "mean reversion, by a robust Ornstein-Uhlenbeck fit",
          .options = {},
          .headline = {"half_life", "kappa", "kappa_ols", "mean", "z", "sigma", "realized_vol"},
          .parameters = declare_parameters<bindings>,
          .make = make};
}

}  // namespace tickfit
