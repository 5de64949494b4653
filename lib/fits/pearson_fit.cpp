#include "fits/reversion_bindings.hpp"
#include "tickfit/diffusion/pearson.hpp"

namespace tickfit {
namespace {

constexpr auto bindings = with_reversion(std::to_array<parameter_binding<pearson_estimate>>({
    {"sigma", &pearson_estimate::sigma, "X/√T", "the noise at the window's mean level"},
    {"lambda", &pearson_estimate::lambda, "1/T", "how fast the squared noise grows with distance"},
    {"p0", &pearson_estimate::p0, "X²/T", "the squared noise at the mean"},
    {"p1", &pearson_estimate::p1, "X/T", "its slope there"},
    {"alpha", &pearson_estimate::alpha, "X/√T", "the least noise"},
    {"centre", &pearson_estimate::centre, "X", "the level at which the noise is least"},
}));

}  // namespace

fit_declaration declare_pearson() {
  return {.name = "pearson",
          .summary = "mean reversion with squared noise that is quadratic in the level",
          .options = {},
          .headline = {"half_life", "kappa", "mean", "sigma", "lambda", "centre", "misfit"},
          .roles = {role::verdict, role::half_life},
          .parameters = declare_parameters<bindings>,
          .make = make_without_options<pearson_estimator, bindings>};
}

}  // namespace tickfit
