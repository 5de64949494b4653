#include "fits/estimator_fit.hpp"
#include "tickfit/long_memory/memory.hpp"

namespace tickfit {
namespace {

// The last three are in the order of their enums.
constexpr auto memory_methods = std::to_array<std::string_view>({"scale-free", "paper"});
constexpr auto memory_models = std::to_array<std::string_view>({"arfima", "fgn", "ar1", "ma1"});
constexpr auto families = std::to_array<std::string_view>({"gaussian", "frank", "fgm", "amh"});
constexpr auto estimators = std::to_array<std::string_view>({"likelihood", "spearman", "kendall"});

constexpr auto memory_bindings = std::to_array<parameter_binding<memory_estimate>>({
    {"d", &memory_estimate::decay, "", "memory: correlation falls as the lag to the power 2d - 1"},
    {"evidence", &memory_estimate::evidence, "", "lead of long over short memory, in BIC", false},
    {"d_plain", &memory_estimate::d_plain, "", "d with no AR term or noise", false},
    {"ar", &memory_estimate::ar, "", "AR coefficient beside d", false},
    {"signal", &memory_estimate::signal, "", "share of variance that is not noise", false},
    {"misfit", &memory_estimate::misfit, "", "chi-squared per degree of freedom", false},
    {"stride", &memory_estimate::stride, "", "samples summed into each value", false},
});

class memory_fit final : public estimator_fit<memory_estimator, memory_bindings> {
public:
  using estimator_fit::estimator_fit;

  void write_curves(const sample_ring& ring, curve_sink& sink) const override {
    const std::optional<decay_curve> curve = estimator().curve(ring);
    if (!curve) return;
    sink.begin_curve("decay");
    write_column<max_memory_lag>(sink, "lag", curve->lags,
                                 [&](std::size_t i) { return static_cast<double>((i + 1) * curve->stride); });
    sink.column("measured", std::span{curve->measured}.subspan(1, curve->lags));
    sink.column("fitted", std::span{curve->fitted}.subspan(1, curve->lags));
  }
};

memory_options memory_options_of(const fit_context& context) {
  memory_options options{static_cast<decay_model>(chosen_word(context, "memory.model", memory_models))};
  const paper_form form{static_cast<copula_family>(chosen_word(context, "memory.copula", families)),
                        static_cast<copula_estimator>(chosen_word(context, "memory.estimator", estimators))};
  if (memory_methods[chosen_word(context, "memory.method", memory_methods)] == "paper") {
    options.paper = form;
  } else if (form.family != paper_form{}.family || form.estimator != paper_form{}.estimator) {
    throw std::invalid_argument("memory.copula and memory.estimator need memory.method=paper");
  }
  return options;
}

std::vector<parameter_declaration> memory_parameters(const fit_context& context) {
  const memory_options options = memory_options_of(context);
  std::vector<parameter_declaration> declared = declare_parameters<memory_bindings>(context);
  parameter_declaration& decay = declared.front();
  if (options.model == decay_model::fgn) decay = {"hurst", "", "Hurst exponent of the noise's running sum"};
  if (options.model == decay_model::ar1) decay = {"phi", "", "AR(1) coefficient"};
  if (options.model == decay_model::ma1) decay = {"theta", "", "MA(1) coefficient"};
  decay.has_interval = !options.paper;
  return declared;
}

std::unique_ptr<fit> make_memory(const fit_context& context) {
  return std::make_unique<memory_fit>(context.window, memory_options_of(context));
}

}  // namespace

fit_declaration declare_memory() {
  return {.name = "memory",
          .summary = "how dependence decays with the lag, and whether that is long memory",
          .options = {{"model", "of the decay", memory_models},
                      {"method", "the paper's form takes the innovations' variance to be 1", memory_methods},
                      {"copula", "the family, for the paper's form", families},
                      {"estimator", "of the copula's parameter, for the paper's form", estimators}},
          .headline = {},
          .curves = {"decay"},
          .holds = true,
          .parameters = memory_parameters,
          .make = make_memory,
          .meanings = {{"unresolved", "the window has too few distinct values, or too few samples between its breaks"},
                       {"stale_samples", "many samples are equal, which hides dependence; try a longer --step"},
                       {"noisy", "noise or bad prints lie over the signal, so the interval is wider"}},
          .absences = {{"ar", "the chosen model has no AR term beside d"},
                       {"signal", "the chosen model has no noise beside d"}}};
}

}  // namespace tickfit
