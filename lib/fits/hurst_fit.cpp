#include "fits/estimator_fit.hpp"
#include "tickfit/fractional/hurst.hpp"

namespace tickfit {
namespace {

constexpr auto hurst_methods = std::to_array<std::string_view>({"noise-aware", "two-scale", "ratio", "regression"});
constexpr auto friction_words = std::to_array<std::string_view>({"off", "on"});
constexpr auto usual_lags = std::to_array<std::string_view>({"50"});

constexpr auto hurst_bindings = std::to_array<parameter_binding<hurst_estimate>>({
    {"hurst", &hurst_estimate::hurst, "", "Hurst exponent: 0.5 for a random walk, less if rougher"},
    {"sigma", &hurst_estimate::sigma, "X/T^H", "scale of the fractional noise"},
    {"step_sigma", &hurst_estimate::step_sigma, "X", "deviation of one step, without quote noise"},
    {"noise", &hurst_estimate::noise, "X", "deviation of quote noise"},
    {"masked", &hurst_estimate::masked, "", "share of samples left out as bad prints or jumps", false},
});

bool wants_friction(const fit_context& context) {
  return chosen_word(context, "hurst.friction", friction_words) == 1;
}

std::vector<parameter_declaration> hurst_parameters(const fit_context& context) {
  std::vector<parameter_declaration> declared = declare_parameters<hurst_bindings>(context);
  if (wants_friction(context)) declared.push_back({"friction", "1/T^2H", "friction over mass in Kou's model"});
  return declared;
}

class hurst_fit final : public forwarding_fit<hurst_estimator> {
public:
  using forwarding_fit::forwarding_fit;

  [[nodiscard]] outcome solve(const sample_ring& ring, std::span<parameter> parameters) const noexcept override {
    const hurst_estimate result = estimator().solve(ring);
    for (std::size_t i = 0; i < hurst_bindings.size(); ++i) parameters[i] = result.*hurst_bindings[i].member;
    if (parameters.size() > hurst_bindings.size()) parameters.back() = result.friction;
    return static_cast<const outcome&>(result);
  }

  void write_curves(const sample_ring& ring, curve_sink& sink) const override {
    if (ring.assess().status != status::ok) return;
    const auto mean_square = [&](const variation_sum& sum) {
      return sum.total(ring, estimator().mask()).mean_square();
    };
    const auto all = estimator().sums();
    const std::span sums(all.begin(), std::ranges::find_if(all, [](double v) { return !(v > 0); }, mean_square));
    sink.begin_curve("scaling");
    write_column<max_hurst_lags>(sink, "lag", sums.size(),
                                 [&](std::size_t i) { return static_cast<double>(sums[i].kind().lag); });
    write_column<max_hurst_lags>(sink, "mean_square", sums.size(), [&](std::size_t i) { return mean_square(sums[i]); });
  }
};

std::unique_ptr<fit> make_hurst(const fit_context& context) {
  hurst_options options{static_cast<hurst_method>(chosen_word(context, "hurst.method", hurst_methods))};
  if (const auto lags = number_or_word(context, "hurst.lags", usual_lags)) {
    if (options.method != hurst_method::regression)
      throw std::invalid_argument("hurst.lags applies to hurst.method=regression only");
    if (*lags != std::floor(*lags)) throw std::invalid_argument("hurst.lags must be a whole number");
    options.lags = static_cast<std::size_t>(std::clamp<double>(*lags, 0, max_hurst_lags + 1));
  }
  if (wants_friction(context)) options.pull = hurst_pull::kou;
  return std::make_unique<hurst_fit>(context.window, options);
}

}  // namespace

fit_declaration declare_hurst() {
  constexpr std::string_view default_only = "only hurst.method=noise-aware gives it";
  return {
      .name = "hurst",
      .summary = "roughness, from quadratic variations",
      .options = {{"method", "which variations are fitted, and how", hurst_methods},
                  {"lags", "the regression's longest lag", usual_lags, number_range::positive},
                  {"friction", "whether to fit Kou's model, and give its friction", friction_words}},
      .headline = {"hurst", "sigma", "step_sigma", "noise", "masked", "friction"},
      .roles = {role::roughness},
      .curves = {"scaling"},
      .holds = true,
      .parameters = hurst_parameters,
      .make = make_hurst,
      .model = "X = sigma B, where B is fractional Brownian motion",
      .meanings = {{"too_fast", "its moves do not grow with their length, like white noise; give levels, not returns"},
                   {"misfit", "the model is rejected at the 1% level; reversion within 64 steps does that, so try fou"},
                   {"short_window", "the window is under 20 relaxation times long, so do not trust the friction"},
                   {"noisy", "lasting bounce may have lowered H, so its interval reaches further up"}},
      .absences = {{"noise", default_only},
                   {"masked", default_only},
                   {"friction", "Kou's model needs an H above 0.5, and a series that reverts within the window"}}};
}

}  // namespace tickfit
