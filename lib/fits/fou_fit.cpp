#include "fits/estimator_fit.hpp"
#include "tickfit/fractional/fou.hpp"

namespace tickfit {
namespace {

constexpr auto methods = std::to_array<std::string_view>({"joint", "ergodic", "likelihood"});
constexpr auto unknown = std::to_array<std::string_view>({"unknown"});

constexpr auto bindings = std::to_array<parameter_binding<fou_estimate>>({
    {"kappa", &fou_estimate::kappa, "1/T", "rate of reversion"},
    {"half_life", &fou_estimate::half_life, "T", "time for the drift to halve a deviation"},
    {"mean", &fou_estimate::mean, "X", "level that the series reverts to"},
    {"hurst", &fou_estimate::hurst, "", "Hurst exponent of the noise"},
    {"sigma", &fou_estimate::sigma, "X/T^H", "scale of the fractional noise"},
    {"relaxations", &fou_estimate::relaxations, "", "kappa times the window's length", false},
});

std::unique_ptr<fit> make(const fit_context& context) {
  const fou_options options{static_cast<fou_method>(chosen_word(context, "fou.method", methods)),
                            number_or_word(context, "fou.hurst", unknown),
                            number_or_word(context, "fou.sigma", unknown),
                            number_or_word(context, "fou.mean", unknown)};
  return std::make_unique<estimator_fit<fou_estimator, bindings>>(context.window, options);
}

}  // namespace

fit_declaration declare_fou() {
  const std::vector<std::string_view> words{unknown.begin(), unknown.end()};
  return {.name = "fou",
          .summary = "mean reversion under fractional noise",
          .options = {{"method", "how the parameters are found", {methods.begin(), methods.end()}},
                      {"hurst", "a known exponent, for ergodic and likelihood", words, number_range::positive},
                      {"sigma", "a known scale, for ergodic", words, number_range::positive},
                      {"mean", "a known mean, for ergodic and likelihood", words, number_range::any}},
          .headline = {"half_life", "kappa", "mean", "hurst", "sigma"},
          .roles = {role::half_life, role::roughness},
          .parameters = declare_parameters<bindings>,
          .make = make};
}

}  // namespace tickfit
