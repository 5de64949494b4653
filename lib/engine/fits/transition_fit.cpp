#include "engine/fits/estimator_fit.hpp"
#include "tickfit/density/pair_density.hpp"

namespace tickfit {
namespace {

constexpr auto bindings = std::to_array<parameter_binding<transition_estimate>>({
    {"q01", &transition_estimate::q01, "X", "1% quantile of the next sample"},
    {"q05", &transition_estimate::q05, "X", "5% quantile"},
    {"q50", &transition_estimate::q50, "X", "median"},
    {"q95", &transition_estimate::q95, "X", "95% quantile"},
    {"q99", &transition_estimate::q99, "X", "99% quantile"},
    {"no_move", &transition_estimate::no_move, "", "chance that the next sample equals this one"},
    {"surprise", &transition_estimate::surprise, "", "forecast chance of a move below the last one"},
});

constexpr auto scales = std::to_array<std::string_view>({"recent", "off"});

constexpr auto methods = std::to_array<std::string_view>({"steps", "paper"});
constexpr auto newest = std::to_array<std::string_view>({"newest"});
constexpr std::size_t most = forecast_curve::nodes;

void write_coefficients(const coefficient_curves& curves, curve_sink& sink) {
  const auto& points = curves.points;
  sink.begin_curve("coefficients");
  write_column<most>(sink, "x", curves.size, [&](std::size_t i) { return points[i].level; });
  write_column<most>(sink, "drift", curves.size, [&](std::size_t i) { return points[i].drift.value; });
  write_column<most>(sink, "drift_se", curves.size, [&](std::size_t i) { return points[i].drift.se.value_or(0); });
  write_column<most>(sink, "diffusion", curves.size, [&](std::size_t i) { return points[i].diffusion.value; });
  write_column<most>(sink, "diffusion_se", curves.size,
                     [&](std::size_t i) { return points[i].diffusion.se.value_or(0); });
}

template <class Estimator> class transition_fit final : public estimator_fit<Estimator, bindings> {
public:
  /// `level` is where the curve of the next sample starts from, if not at the newest.
  template <class... Options>
  explicit transition_fit(std::optional<double> level, const Options&... options)
      : estimator_fit<Estimator, bindings>(options...), level_(level) {}

  void write_curves(const sample_ring& ring, curve_sink& sink) const override {
    if (const auto next = this->estimator().forecast(ring, level_.value_or(ring.newest()))) {
      sink.begin_curve("next");
      write_column<most>(sink, "x", most, [&](std::size_t i) { return next->axis.value(static_cast<double>(i)); });
      sink.column("density", next->density);
    }
    if constexpr (std::is_same_v<Estimator, transition_estimator>) {
      if (const auto curves = this->estimator().coefficients(ring)) write_coefficients(*curves, sink);
    }
  }

private:
  std::optional<double> level_;
};

std::unique_ptr<fit> make(const fit_context& context) {
  const std::optional<double> level = number_or_word(context, "transition.at", newest);
  const transition_options options{.scaled = chosen_word(context, "transition.scale", scales) == 0};
  if (chosen_word(context, "transition.method", methods) == 1)
    return std::make_unique<transition_fit<pair_density_estimator>>(level, context.window);
  return std::make_unique<transition_fit<transition_estimator>>(level, context.window, options);
}

}  // namespace

fit_declaration declare_transition() {
  return {.name = "transition",
          .summary = "the density of the next sample, given this one",
          .options = {{"scale", "whether steps are scaled by recent volatility", {scales.begin(), scales.end()}},
                      {"method", "the density of steps, or Li and Wang's of pairs", {methods.begin(), methods.end()}},
                      {"at",
                       "the level that the curve of the next sample starts from",
                       {newest.begin(), newest.end()},
                       number_range::any}},
          .headline = {"q01", "q05", "q50", "q95", "q99", "surprise"},
          .parameters = declare_parameters<bindings>,
          .make = make};
}

}  // namespace tickfit
