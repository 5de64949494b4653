#include "fits/estimator_fit.hpp"
#include "tickfit/fractional/fou.hpp"

namespace tickfit {
namespace {

constexpr auto fou_methods = std::to_array<std::string_view>({"joint", "ergodic", "likelihood"});

constexpr auto fou_bindings = std::to_array<parameter_binding<fou_estimate>>({
    {"kappa", &fou_estimate::kappa, "1/T", "rate of reversion"},
    {"half_life", &fou_estimate::half_life, "T", "time for the drift to halve a deviation"},
    {"mean", &fou_estimate::mean, "X", "level that the series reverts to"},
    {"hurst", &fou_estimate::hurst, "", "Hurst exponent of the noise"},
    {"sigma", &fou_estimate::sigma, "X/T^H", "scale of the fractional noise"},
    {"relaxations", &fou_estimate::relaxations, "", "kappa times the window's length", false},
});

std::unique_ptr<fit> make_fou(const fit_context& context) {
  const fou_options options{static_cast<fou_method>(chosen_word(context, "fou.method", fou_methods)),
                            number_or_word(context, "fou.hurst", unknown_word),
                            number_or_word(context, "fou.sigma", unknown_word),
                            number_or_word(context, "fou.mean", unknown_word)};
  return std::make_unique<estimator_fit<fou_estimator, fou_bindings>>(context.window, options);
}

}  // namespace

fit_declaration declare_fou() {
  return {
      .name = "fou",
      .summary = "mean reversion under fractional noise",
      .options = {{"method", "how the parameters are found", fou_methods},
                  {"hurst", "a known exponent, for ergodic and likelihood", unknown_word, number_range::positive},
                  {"sigma", "a known scale, for ergodic", unknown_word, number_range::positive},
                  {"mean", "a known mean, for ergodic and likelihood", unknown_word, number_range::any}},
      .headline = {"half_life", "kappa", "mean", "hurst", "sigma"},
      .roles = {role::half_life, role::roughness},
      .holds = true,
      .parameters = declare_parameters<fou_bindings>,
      .make = make_fou,
      .model = "dX = kappa (mean − X) dt + sigma dB, where B is fractional Brownian motion",
      .meanings = {{"no_evidence",
                    "the window may be under 7.5 relaxation times long, so there is no half-life or mean"},
                   {"noisy", "quote noise or bad prints inflate this method's kappa; try fou.method=joint"},
                   {"at_bound", "H is at an end of its range, or kappa is at its least, one over the window"}},
      .only_reverting = {"half_life", "mean"},
      .absences = {{"mean", "fou.mean gives it"}, {"hurst", "fou.hurst gives it"}, {"sigma", "fou.sigma gives it"}}};
}

}  // namespace tickfit
