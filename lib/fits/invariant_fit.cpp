#include "fits/estimator_fit.hpp"
#include "tickfit/diffusion/invariant.hpp"
#include "tickfit/diffusion/invariant_models.hpp"

namespace tickfit {
namespace {

constexpr auto invariant_models = std::to_array<std::string_view>({"ou", "linear", "cir", "pearson"});
constexpr auto invariant_methods = std::to_array<std::string_view>({"smoothed", "paper"});

std::unique_ptr<invariant_model> model_of(const fit_context& context) {
  const std::size_t dimension = context.window.dimension;
  const known_values known{number_or_word(context, "invariant.sigma", unknown_word),
                           number_or_word(context, "invariant.mean", unknown_word)};
  const std::string_view model = invariant_models[chosen_word(context, "invariant.model", invariant_models)];
  // In one dimension the linear diffusion is the OU process.
  if (model == "ou" || model == "linear")
    return model == "linear" && dimension == 2 ? make_linear_model(known) : make_ou_model(dimension, known);
  if (dimension != 1)
    throw std::invalid_argument("invariant.model " + std::string(model) + " is for one series, not a group");
  if (known.mean) throw std::invalid_argument("invariant.mean applies to the models ou and linear only");
  if (model == "cir") return make_cir_model(known);
  if (known.sigma) throw std::invalid_argument("invariant.sigma does not apply to the model pearson");
  return make_pearson_model();
}

class invariant_fit final : public forwarding_fit<invariant_estimator> {
public:
  using forwarding_fit::forwarding_fit;

  [[nodiscard]] outcome solve(const sample_ring& ring, std::span<parameter> parameters) const noexcept override {
    const invariant_estimate result = estimator().solve(ring);
    std::copy_n(result.values.begin(), parameters.size() - 1, parameters.begin());
    parameters.back() = result.misfit;
    return static_cast<const outcome&>(result);
  }
};

std::string_view invariant_meaning(std::string_view name) {
  // The first whose subject begins the name applies.
  static constexpr auto meanings = std::to_array<remark>({
      {"mean_", "mean of leg i under the invariant law"},
      {"mean", "mean of the invariant law"},
      {"variance_", "variance of leg i under the invariant law"},
      {"variance", "variance of the invariant law"},
      {"covariance", "covariance of the two legs under the invariant law"},
      {"kappa_over_sigma2", "rate of reversion over the squared noise"},
      {"kappa_", "rate of reversion of leg i, given invariant.sigma"},
      {"kappa", "rate of reversion, given invariant.sigma"},
      {"a_", "constant part of the drift of leg i"},
      {"b_1_2", "pull of leg j on leg i, taken to equal that of leg i on leg j"},
      {"b_", "pull of leg i on itself"},
      {"feller", "2 kappa mean / sigma²; above 1, zero is never reached"},
      {"p0_", "squared noise at the mean, over kappa"},
      {"p1_", "slope of the squared noise at the mean, over kappa"},
      {"lambda_", "how fast the squared noise grows with distance, over kappa"},
  });
  const auto* const found =
      std::ranges::find_if(meanings, [name](const remark& each) { return name.starts_with(each.subject); });
  return found != meanings.end() ? found->text : "of the invariant law";
}

std::vector<parameter_declaration> invariant_parameters(const fit_context& context) {
  std::vector<parameter_declaration> declared;
  for (const auto& each : model_of(context)->reported())
    declared.push_back({each.name, each.unit, invariant_meaning(each.name)});
  declared.push_back({"misfit", "", "squared Hellinger distance left", false});
  return declared;
}

std::unique_ptr<fit> make_invariant(const fit_context& context) {
  return std::make_unique<invariant_fit>(
      context.window,
      invariant_options{model_of(context), chosen_word(context, "invariant.method", invariant_methods) == 0});
}

}  // namespace

fit_declaration declare_invariant() {
  return {.name = "invariant",
          .summary = "a model's invariant density, fitted to that of a series or a pair",
          .options = {{"model", "whose density to fit", invariant_models},
                      {"sigma", "the noise, without which there are no rates", unknown_word, number_range::positive},
                      {"mean", "the mean of every coordinate", unknown_word, number_range::any},
                      {"method", "whether the model is smoothed like the data", invariant_methods}},
          .headline = {},
          .min_dimension = 1,
          .max_dimension = 2,
          .holds = true,
          .parameters = invariant_parameters,
          .make = make_invariant,
          .meanings = {
              {"outside_domain", "the samples go below zero, which this invariant.model cannot"},
              {"unresolved", "no density of the model could be fitted; the price may change too rarely at this step"}}};
}

}  // namespace tickfit
