#include "fits/estimator_fit.hpp"
#include "tickfit/density/pair_density.hpp"

#include <numeric>

namespace tickfit {
namespace {

constexpr auto transition_bindings = std::to_array<parameter_binding<transition_estimate>>({
    {"q01", &transition_estimate::q01, "X", "1% quantile of the next sample"},
    {"q05", &transition_estimate::q05, "X", "5% quantile of the next sample"},
    {"q50", &transition_estimate::q50, "X", "median of the next sample"},
    {"q95", &transition_estimate::q95, "X", "95% quantile of the next sample"},
    {"q99", &transition_estimate::q99, "X", "99% quantile of the next sample"},
    {"no_move", &transition_estimate::no_move, "", "chance that the next sample equals this one"},
    {"surprise", &transition_estimate::surprise, "", "forecast chance of a move below the last one"},
});

constexpr auto scales = std::to_array<std::string_view>({"recent", "off"});

constexpr auto transition_methods = std::to_array<std::string_view>({"steps", "paper"});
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

constexpr std::size_t map_levels = 32;
constexpr std::size_t map_steps = 48;

/// The levels that 98% of the window lies between, judged from a few hundred of its samples.
axis bulk_levels(const sample_ring& ring) {
  constexpr std::size_t picks = min_samples;
  constexpr std::size_t outside = picks / 100;
  std::array<double, picks> levels;
  for (std::size_t i = 0; i < picks; ++i) levels[i] = *ring.values(ring.first() + i * ring.size() / picks);
  std::ranges::sort(levels);
  return {levels[outside], (levels[picks - 1 - outside] - levels[outside]) / (map_levels - 1)};
}

/// Steps to either side of zero, a little further than 90% of a forecast's moves go.
axis usual_steps(const forecast_curve& next) {
  constexpr double tail = 0.05;
  constexpr double margin = 2;
  const double total = std::accumulate(next.density.begin(), next.density.end(), 0.0);
  double below = 0;
  double reach = next.axis.spacing;
  for (std::size_t i = 0; i < most && below < (1 - tail) * total; ++i) {
    below += next.density[i];
    if (below > tail * total) reach = std::max(reach, std::abs(next.axis.value(static_cast<double>(i)) - next.level));
  }
  return {-margin * reach, 2 * margin * reach / (map_steps - 1)};
}

double density_of_step(const forecast_curve& next, double step) {
  const double node = next.axis.node(next.level + step);
  if (!(node >= 0 && node < most - 1)) return 0;
  const auto lower = static_cast<std::size_t>(node);
  return std::lerp(next.density[lower], next.density[lower + 1], node - static_cast<double>(lower));
}

template <class Estimator> class transition_fit final : public estimator_fit<Estimator, transition_bindings> {
public:
  /// `level` is where the curve of the next sample starts from, if not at the newest.
  template <class... Options>
  explicit transition_fit(std::optional<double> level, const Options&... options)
      : estimator_fit<Estimator, transition_bindings>(options...), level_(level) {}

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

  /// A level with hardly any pairs near it has no density: NaN.
  void write_grids(const sample_ring& ring, curve_sink& sink) const override {
    constexpr double fewest_pairs = 10;
    if (ring.size() < min_samples) return;
    const axis levels = bulk_levels(ring);
    const auto middle = this->estimator().forecast(ring, levels.value((map_levels - 1) / 2.0));
    if (!middle || levels.spacing <= 0) return;
    const axis steps = usual_steps(*middle);
    std::array<double, map_levels * map_steps> densities;
    for (std::size_t row = 0; row < map_levels; ++row) {
      const auto next = this->estimator().forecast(ring, levels.value(static_cast<double>(row)));
      for (std::size_t column = 0; column < map_steps; ++column) {
        densities[row * map_steps + column] = next && next->effective_pairs >= fewest_pairs
                                                  ? density_of_step(*next, steps.value(static_cast<double>(column)))
                                                  : std::numeric_limits<double>::quiet_NaN();
      }
    }
    sink.begin_curve("map");
    write_column<most>(sink, "x", map_levels, [&](std::size_t i) { return levels.value(static_cast<double>(i)); });
    write_column<most>(sink, "step", map_steps, [&](std::size_t i) { return steps.value(static_cast<double>(i)); });
    sink.column("density", densities);
  }

private:
  std::optional<double> level_;
};

std::unique_ptr<fit> make_transition(const fit_context& context) {
  const std::optional<double> level = number_or_word(context, "transition.at", newest);
  const transition_options options{.scaled = chosen_word(context, "transition.scale", scales) == 0,
                                   .scales = context.forecasts.scales};
  if (chosen_word(context, "transition.method", transition_methods) == 1)
    return std::make_unique<transition_fit<pair_density_estimator>>(level, context.window);
  return std::make_unique<transition_fit<transition_estimator>>(level, context.window, options);
}

}  // namespace

fit_declaration declare_transition() {
  return {.name = "transition",
          .summary = "the density of the next sample, given this one",
          .options = {{"scale", "whether steps are scaled by their forecast volatility", scales},
                      {"method", "the density of steps, or Li and Wang's of pairs", transition_methods},
                      {"at", "the level that the curve of the next sample starts from", newest, number_range::any}},
          .headline = {"q01", "q05", "q50", "q95", "q99", "surprise"},
          .roles = {role::forecast},
          .curves = {"next", "coefficients", "map"},
          .by_default = true,
          .parameters = declare_parameters<transition_bindings>,
          .make = make_transition,
          .absences = {{"no_move", "it is left out before a night, and by transition.method=paper"},
                       {"surprise", "it is left out after a break, and by transition.method=paper"},
                       {"coefficients", "transition.method=paper does not give it"}}};
}

}  // namespace tickfit
