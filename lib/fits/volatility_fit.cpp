#include "fits/estimator_fit.hpp"
#include "tickfit/volatility/comovement.hpp"
#include "tickfit/volatility/volatility_forecaster.hpp"

namespace tickfit {
namespace {

constexpr auto volatility_bindings = std::to_array<parameter_binding<volatility_estimate>>({
    {"annual", &volatility_estimate::annual, "R",
     "the next trading day's volatility, over a year, with the range that the realised one should fall in"},
    {"next", &volatility_estimate::next, "R",
     "volatility over the horizon, with the range that the realised one should fall in"},
    {"q01", &volatility_estimate::q01, "R", "1% quantile of the return over the horizon", false},
    {"q05", &volatility_estimate::q05, "R", "5% quantile of the return over the horizon", false},
    {"q95", &volatility_estimate::q95, "R", "95% quantile of the return over the horizon", false},
    {"q99", &volatility_estimate::q99, "R", "99% quantile of the return over the horizon", false},
    {"shortfall", &volatility_estimate::shortfall, "R", "mean of the worst 2.5% of returns over the horizon", false},
    {"session_variance", &volatility_estimate::session_variance, "R²", "realised variance of the session so far"},
    {"session_jumps", &volatility_estimate::session_jumps, "R²", "the part of the session's variance that is jumps",
     false},
    {"relative", &volatility_estimate::relative, "", "1 if returns are log returns, 0 if they are changes", false},
});

/// It reads the series' own forecaster, which has no window.
class volatility_fit final : public fit {
public:
  explicit volatility_fit(const series_forecasts& forecasts)
      : forecaster_(forecasts.volatility), with_benchmark_(forecasts.with_benchmark) {}

  void advance(const sample_ring& /*ring*/) noexcept override {}
  void rebuild(const sample_ring& /*ring*/) noexcept override {}
  void exchange_state(state_archive& /*archive*/) override {}

  [[nodiscard]] outcome solve(const sample_ring& ring, std::span<parameter> parameters) const noexcept override {
    volatility_estimate result = forecaster_ != nullptr ? forecaster_->solve() : volatility_estimate{};
    for (std::size_t i = 0; i < volatility_bindings.size(); ++i) parameters[i] = result.*volatility_bindings[i].member;
    result.flags |= ring.assess().flags;
    if (with_benchmark_ != nullptr) {
      const auto [beta, correlation] = with_benchmark_->solve();
      parameters[volatility_bindings.size()] = beta;
      parameters[volatility_bindings.size() + 1] = correlation;
      result.flags.set(flag::no_benchmark, result.status == status::ok && !beta);
    }
    return static_cast<const outcome&>(result);
  }

  void write_curves(const sample_ring& /*ring*/, curve_sink& sink) const override {
    constexpr double hours_in_a_day = 24;
    if (forecaster_ == nullptr || forecaster_->profile().days() == 0) return;
    const day_profile& profile = forecaster_->profile();
    std::array<std::size_t, day_profile::most_slots> slots;
    std::size_t known = 0;
    for (std::size_t slot = 0; slot < profile.size(); ++slot) {
      if (profile.knows(slot)) slots[known++] = slot;
    }
    sink.begin_curve("profile");
    write_column<day_profile::most_slots>(sink, "hour", known, [&](std::size_t i) {
      return hours_in_a_day * static_cast<double>(slots[i]) / static_cast<double>(profile.size());
    });
    write_column<day_profile::most_slots>(sink, "factor", known,
                                          [&](std::size_t i) { return profile.factor(slots[i]); });
  }

private:
  const volatility_forecaster* forecaster_;
  const comovement* with_benchmark_;
};

std::vector<parameter_declaration> volatility_parameters(const fit_context& context) {
  std::vector<parameter_declaration> declared = declare_parameters<volatility_bindings>(context);
  if (context.option("volatility.benchmark").empty()) return declared;
  declared.push_back({"beta", "", "the move that goes with a unit of return on the benchmark"});
  declared.push_back({"correlation", "", "correlation of its moves with those of the benchmark"});
  return declared;
}

}  // namespace

fit_declaration declare_volatility() {
  constexpr std::string_view needs_session = "it needs returns from within the present session, which daily data lack";
  constexpr std::string_view needs_benchmark = "too few steps have a price of the benchmark too";
  return {
      .name = "volatility",
      .summary = "a forecast of volatility, and the quantiles and shortfall of the next return",
      .options = {{"horizon",
                   "how far ahead, in steps or as a length; a day is a trading day (one step)",
                   {},
                   number_range::none,
                   "N|1h|10d"},
                  {"benchmark", "the symbol that beta and correlation are taken to", {}, number_range::none, "SYMBOL"}},
      .headline = {"annual", "next", "q01", "q99", "shortfall", "beta", "correlation"},
      .roles = {role::risk},
      .curves = {"profile"},
      .takes_few_bars = true,
      .by_default = true,
      .parameters = volatility_parameters,
      .make = [](const fit_context& context) -> std::unique_ptr<fit> {
        return std::make_unique<volatility_fit>(context.forecasts);
      },
      .meanings = {{"flat", "the price has not moved"},
                   {"noisy", "neighbouring steps cancel, as under bounce; that counts only once in a longer forecast"}},
      .absences = {
          {"annual", "the length of a day is not known; for rows with no times, give --unit day or --unit year"},
          {"session_variance", needs_session},
          {"session_jumps", needs_session},
          {"beta", needs_benchmark},
          {"correlation", needs_benchmark},
          {"profile", "it is learnt from whole days of samples on a clock, and none has ended yet"}}};
}

}  // namespace tickfit
