#include "fits/reversion_bindings.hpp"
#include "tickfit/diffusion/cir.hpp"

namespace tickfit {
namespace {

constexpr auto bindings = with_reversion(std::to_array<parameter_binding<cir_estimate>>({
    {"sigma", &cir_estimate::sigma, "√X/√T", "the noise is this times the root of the level"},
    {"feller", &cir_estimate::feller, "", "2 kappa mean / sigma²; above 1, zero is never reached"},
}));

}  // namespace

fit_declaration declare_cir() {
  return {.name = "cir",
          .summary = "mean reversion with noise that grows as the root of the level",
          .options = {},
          .headline = {"half_life", "kappa", "mean", "sigma", "feller", "misfit"},
          .roles = {role::verdict, role::half_life},
          .parameters = declare_parameters<bindings>,
          .make = make_without_options<cir_estimator, bindings>};
}

}  // namespace tickfit
