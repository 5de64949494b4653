#include "fits/estimator_fit.hpp"
#include "tickfit/diffusion/linear.hpp"

namespace tickfit {
namespace {

/// Calls visit(stem, row, column, unit, meaning, value) for each parameter. Rows and columns count from 1; 0 is none.
template <class Visit> void for_each_parameter(const linear_estimate& estimate, std::size_t dimension, Visit visit) {
  visit("kappa", 0, 0, "1/T", "rate of the fastest-reverting combination", estimate.kappa);
  visit("half_life", 0, 0, "T", "half-life of the fastest-reverting combination", estimate.half_life);
  for (std::size_t i = 0; i < dimension; ++i)
    visit("weight", i + 1, 0, "", "weight of leg i in the fastest-reverting combination", estimate.weights[i]);
  for (std::size_t i = 0; i < dimension; ++i)
    visit("mean", i + 1, 0, "X", "level that leg i reverts to", estimate.mean[i]);
  for (std::size_t i = 0; i < dimension; ++i) {
    for (std::size_t j = 0; j < dimension; ++j) {
      const std::string_view meaning = i == j ? "pull of leg i on itself; below zero, it is drawn back"
                                              : "pull of leg j on leg i; above zero, leg i rises while leg j is high";
      visit("drift", i + 1, j + 1, "1/T", meaning, estimate.drift[i][j]);
    }
  }
  for (std::size_t i = 0; i < dimension; ++i) {
    for (std::size_t j = i; j < dimension; ++j) {
      const std::string_view meaning = i == j ? "variance of the noise of leg i, without jumps; no measure of risk"
                                              : "covariance of the noise of leg i and leg j, without jumps";
      visit("noise", i + 1, j + 1, "X²/T", meaning, estimate.noise[i][j]);
    }
  }
}

class linear_fit final : public forwarding_fit<linear_estimator> {
public:
  explicit linear_fit(const window_options& options) : forwarding_fit(options), dimension_(options.dimension) {}

  [[nodiscard]] outcome solve(const sample_ring& ring, std::span<parameter> parameters) const noexcept override {
    const linear_estimate result = estimator().solve(ring);
    auto next = parameters.begin();
    for_each_parameter(result, dimension_,
                       [&next](auto, auto, auto, auto, auto, const parameter& value) { *next++ = value; });
    *next++ = result.score;
    *next = result.lag;
    return static_cast<const outcome&>(result);
  }

private:
  std::size_t dimension_;
};

std::vector<parameter_declaration> linear_parameters(const fit_context& context) {
  std::vector<parameter_declaration> declared;
  const auto add = [&declared](std::string name, std::size_t row, std::size_t column, std::string_view unit,
                               std::string_view meaning, const parameter&) {
    for (const std::size_t index : {row, column}) {
      if (index > 0) name.append("_").append(std::to_string(index));
    }
    declared.push_back({std::move(name), unit, meaning});
  };
  for_each_parameter({}, context.window.dimension, add);
  declared.push_back({"score", "", "statistic behind the verdict", false});
  declared.push_back({"lag", "steps", "lag that was fitted", false});
  return declared;
}

}  // namespace

fit_declaration declare_linear() {
  return {.name = "linear",
          .summary = "the drift matrix and noise of a group, and its fastest-reverting combination",
          .options = {},
          .headline = {},
          .roles = {role::half_life},
          .by_default = true,
          .min_dimension = 2,
          .max_dimension = max_group_dimension,
          .holds = true,
          .parameters = linear_parameters,
          .make = [](const fit_context& context) -> std::unique_ptr<fit> {
            return std::make_unique<linear_fit>(context.window);
          },
          .model = "dX = drift (X − mean) dt + noise, where X is the vector of the legs",
          .meanings = {{"no_evidence", "no combination of the legs is shown to revert at the 5% level"},
                       {"unresolved",
                        "a leg changes too rarely at this step, or the legs move as one; try a longer --step"}},
          .only_reverting = {"half_life", "weight"},
          .absences = {{"mean", "the legs have means only if every combination of them reverts"}}};
}

}  // namespace tickfit
