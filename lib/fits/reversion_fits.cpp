#include "fits/estimator_fit.hpp"
#include "fits/trade_levels.hpp"
#include "tickfit/diffusion/cir.hpp"
#include "tickfit/diffusion/ou.hpp"
#include "tickfit/diffusion/pearson.hpp"

namespace tickfit {
namespace {

/// A model's own parameters, between the drift's and the diagnostics that all such fits share.
template <class Estimate, std::size_t Size>
constexpr auto with_reversion(const std::array<parameter_binding<Estimate>, Size>& own) {
  constexpr auto drift = std::to_array<parameter_binding<Estimate>>({
      {"kappa", &Estimate::kappa, "1/T", "rate of reversion"},
      {"half_life", &Estimate::half_life, "T", "time for a deviation to halve"},
      {"mean", &Estimate::mean, "X", "level that the series reverts to"},
  });
  constexpr auto diagnostics = std::to_array<parameter_binding<Estimate>>({
      {"p_value", &Estimate::p_value, "", "chance of such evidence from a random walk", false},
      {"score", &Estimate::score, "", "statistic behind the verdict", false},
      {"lag", &Estimate::lag, "steps", "lag that was fitted", false},
      {"misfit", &Estimate::misfit, "", "squared Hellinger distance left", false},
  });
  std::array<parameter_binding<Estimate>, drift.size() + Size + diagnostics.size()> all{};
  std::ranges::copy(drift, all.begin());
  std::ranges::copy(own, all.begin() + drift.size());
  std::ranges::copy(diagnostics, all.end() - diagnostics.size());
  return all;
}

constexpr auto ou_bindings = with_reversion(std::to_array<parameter_binding<ou_estimate>>({
    {"sigma", &ou_estimate::sigma, "X/√T", "scale of the ordinary move"},
    {"z", &ou_estimate::z, "", "distance from the mean, in stationary deviations"},
    {"window_z", &ou_estimate::window_z, "", "distance from the window's mean, in its deviations", false},
    {"realized_vol", &ou_estimate::realized_vol, "X/√T", "volatility, jumps included"},
    {"kappa_ols", &ou_estimate::kappa_ols, "1/T", "least squares' rate, for comparison"},
}));

constexpr auto cir_bindings = with_reversion(std::to_array<parameter_binding<cir_estimate>>({
    {"sigma", &cir_estimate::sigma, "√X/√T", "the noise is this times the root of the level"},
    {"feller", &cir_estimate::feller, "", "2 kappa mean / sigma²; above 1, zero is never reached"},
}));

constexpr auto pearson_bindings = with_reversion(std::to_array<parameter_binding<pearson_estimate>>({
    {"sigma", &pearson_estimate::sigma, "X/√T", "the noise at the window's mean level"},
    {"lambda", &pearson_estimate::lambda, "1/T", "how fast the squared noise grows with distance"},
    {"p0", &pearson_estimate::p0, "X²/T", "the squared noise at the mean"},
    {"p1", &pearson_estimate::p1, "X/T", "the slope of the squared noise at the mean"},
    {"alpha", &pearson_estimate::alpha, "X/√T", "the least noise"},
    {"centre", &pearson_estimate::centre, "X", "the level at which the noise is least"},
}));

consteval std::size_t ou_place(std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(ou_bindings, name, &parameter_binding<ou_estimate>::name) -
                                  ou_bindings.begin());
}

std::optional<double> ou_z_of(std::span<const parameter> parameters, double level) {
  const parameter& kappa = parameters[ou_place("kappa")];
  const parameter& mean = parameters[ou_place("mean")];
  const parameter& sigma = parameters[ou_place("sigma")];
  if (!parameters[ou_place("z")] || !kappa || !mean || !sigma) return std::nullopt;
  const double z = (level - mean->value) / stationary_deviation(kappa->value, sigma->value);
  return std::isfinite(z) ? std::optional{z} : std::nullopt;
}

class ou_fit final : public forwarding_fit<ou_estimator> {
public:
  explicit ou_fit(const fit_context& context)
      : forwarding_fit(context.window, context.pool), hedge_test_(context.spread.hedge_test),
        levels_(trade_levels::of(context)) {}

  [[nodiscard]] outcome solve(const sample_ring& ring, std::span<parameter> parameters) const noexcept override {
    const ou_estimate result = estimator().solve(ring, hedge_test_, extras_);
    for (std::size_t i = 0; i < ou_bindings.size(); ++i) parameters[i] = result.*ou_bindings[i].member;
    if (levels_) levels_->solve(result, ring.newest(), parameters.subspan(ou_bindings.size()));
    return static_cast<const outcome&>(result);
  }

  void refresh(const sample_ring& ring, std::span<parameter> parameters) const noexcept override {
    parameter& window_z = parameters[ou_place("window_z")];
    if (window_z) {
      window_z->value = hedge_test_ != nullptr ? window_levels::newest_z_afresh(ring) : estimator().window_z(ring);
      if (!std::isfinite(window_z->value)) window_z.reset();
    }
    const parameter& mean = parameters[ou_place("mean")];
    if (!mean) return;
    ou_estimate held;
    held.mean = mean;
    held.kappa = parameters[ou_place("kappa")];
    held.sigma = parameters[ou_place("sigma")];
    held.realized_vol = parameters[ou_place("realized_vol")];
    constexpr double noise_of_bars = 0;
    parameters[ou_place("z")] = z_score(ring.newest(), noise_of_bars, held);
    if (levels_) trade_levels::refresh(mean->value, ring.newest(), parameters.subspan(ou_bindings.size()));
  }

  void limit_to(std::uint64_t read) noexcept override {
    extras_.window_z = ((read >> ou_place("window_z")) & 1U) != 0;
    extras_.kappa_ols = ((read >> ou_place("kappa_ols")) & 1U) != 0;
  }

  [[nodiscard]] bool rules_out_reversion(const sample_ring& ring, double p_value) const noexcept override {
    return hedge_test_ == nullptr && estimator().rules_out_reversion(ring, p_value);
  }

private:
  const two_way_estimate* hedge_test_;
  std::optional<trade_levels> levels_;
  ou_extras extras_;
};

std::vector<parameter_declaration> declare_ou_parameters(const fit_context& context) {
  std::vector<parameter_declaration> declared = declare_parameters<ou_bindings>(context);
  if (!context.option("ou.cost").empty()) std::ranges::copy(trade_levels::declared(), std::back_inserter(declared));
  return declared;
}

std::unique_ptr<fit> make_ou(const fit_context& context) {
  return std::make_unique<ou_fit>(context);
}

template <class Estimator, const auto& Bindings> std::unique_ptr<fit> make_pooled(const fit_context& context) {
  return std::make_unique<estimator_fit<Estimator, Bindings>>(context.window, context.pool);
}

}  // namespace

fit_declaration declare_ou() {
  constexpr std::string_view needs_robust_fit =
      "the robust fit has no answer; it needs 250 samples, and reversion slower than a step";
  constexpr std::string_view needs_cycle = "there is no sigma, or ou.cost is so high that a cycle would never end";
  return {.name = "ou",
          .summary = "mean reversion, by a robust Ornstein-Uhlenbeck fit",
          .options = {{.name = "cost",
                       .meaning = "of a round trip, which gives the entry levels",
                       .words = {},
                       .text_form = "PRICE|NUMBERbp"}},
          .headline = {"half_life", "kappa", "kappa_ols", "mean", "z", "window_z", "sigma", "realized_vol", "p_value",
                       "entry_low", "entry_high", "cycle"},
          .roles = {role::verdict, role::half_life, role::volatility},
          .takes_few_bars = true,
          .by_default = true,
          .holds = true,
          .parameters = declare_ou_parameters,
          .make = make_ou,
          .z_of = ou_z_of,
          .model = "dX = kappa (mean − X) dt + sigma dW",
          .only_reverting = {"half_life", "mean", "z", "entry_low", "entry_high", "cycle", "entry_ratio"},
          .absences = {{"sigma", needs_robust_fit},
                       {"z", needs_robust_fit},
                       {"lag", needs_robust_fit},
                       {"misfit", needs_robust_fit},
                       {"entry_low", needs_cycle},
                       {"entry_high", needs_cycle},
                       {"cycle", needs_cycle},
                       {"entry_ratio", needs_cycle}}};
}

fit_declaration declare_cir() {
  return {.name = "cir",
          .summary = "mean reversion with noise that grows as the root of the level",
          .options = {},
          .headline = {"half_life", "kappa", "mean", "sigma", "feller", "misfit"},
          .roles = {role::verdict, role::half_life},
          .holds = true,
          .parameters = declare_parameters<cir_bindings>,
          .make = make_pooled<cir_estimator, cir_bindings>,
          .model = "dX = kappa (mean − X) dt + sigma √X dW",
          .meanings = {{"outside_domain", "the series goes below zero, which this model cannot"}},
          .only_reverting = {"half_life", "mean", "feller"}};
}

fit_declaration declare_pearson() {
  constexpr std::string_view needs_lambda = "the noise has a least value only if lambda is clearly above 0";
  return {.name = "pearson",
          .summary = "mean reversion with squared noise that is quadratic in the level",
          .options = {},
          .headline = {"half_life", "kappa", "mean", "sigma", "lambda", "centre", "misfit"},
          .roles = {role::verdict, role::half_life},
          .holds = true,
          .parameters = declare_parameters<pearson_bindings>,
          .make = make_pooled<pearson_estimator, pearson_bindings>,
          .model = "dX = kappa (mean − X) dt + √(alpha² + lambda (X − centre)²) dW",
          .meanings = {{"outside_domain", "lambda is clearly above 2 kappa, so the model has no finite variance"}},
          .only_reverting = {"half_life", "mean", "p0", "p1"},
          .absences = {{"alpha", needs_lambda}, {"centre", needs_lambda}}};
}

}  // namespace tickfit
