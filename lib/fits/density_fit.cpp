#include "fits/estimator_fit.hpp"
#include "tickfit/density/density.hpp"

namespace tickfit {
namespace {

constexpr auto density_bindings = std::to_array<parameter_binding<density_estimate>>({
    {"q01", &density_estimate::q01, "X", "1% quantile of the level"},
    {"q05", &density_estimate::q05, "X", "5% quantile of the level"},
    {"q50", &density_estimate::q50, "X", "median of the level"},
    {"q95", &density_estimate::q95, "X", "95% quantile of the level"},
    {"q99", &density_estimate::q99, "X", "99% quantile of the level"},
    {"percentile", &density_estimate::percentile, "%", "where the newest sample stands"},
    {"bandwidth", &density_estimate::bandwidth, "X", "standard deviation of the kernel", false},
    {"overflow", &density_estimate::overflow, "", "share of samples off the grid", false},
});

constexpr auto rules = std::to_array<std::string_view>({"silverman", "sheather-jones"});  // as `bandwidth_rule`

class density_fit final : public estimator_fit<density_estimator, density_bindings> {
public:
  using estimator_fit::estimator_fit;

  void write_curves(const sample_ring& ring, curve_sink& sink) const override {
    const std::optional<density_curve> curve = estimator().curve(ring);
    if (!curve) return;
    sink.begin_curve("density");
    write_column<density_curve::max_nodes>(sink, "x", curve->size,
                                           [&](std::size_t i) { return curve->axis.value(static_cast<double>(i)); });
    write_column<density_curve::max_nodes>(sink, "density", curve->size,
                                           [&](std::size_t i) { return curve->density(i); });
  }
};

std::unique_ptr<fit> make_density(const fit_context& context) {
  constexpr std::string_view key = "density.bandwidth";
  const std::optional<double> fixed = number_or_word(context, key, rules);
  const auto rule = fixed ? bandwidth_rule::fixed : static_cast<bandwidth_rule>(chosen_word(context, key, rules));
  return std::make_unique<density_fit>(context.window, density_options{rule, fixed.value_or(0)});
}

}  // namespace

fit_declaration declare_density() {
  constexpr std::string_view off_the_grid = "it lies among the samples that are off the grid";
  return {.name = "density",
          .summary = "the kernel density of the level",
          .options = {{"bandwidth", "a rule, or a fixed width in the series' unit", rules, number_range::positive}},
          .headline = {"q01", "q05", "q50", "q95", "q99", "percentile"},
          .curves = {"density"},
          .by_default = true,
          .parameters = declare_parameters<density_bindings>,
          .make = make_density,
          .meanings = {{"noisy", "over a tenth of the samples have a stale leg, which widens the tails, so only the "
                                 "median has an interval"}},
          .absences = {{"q01", off_the_grid}, {"q05", off_the_grid}, {"q95", off_the_grid}, {"q99", off_the_grid}}};
}

}  // namespace tickfit
