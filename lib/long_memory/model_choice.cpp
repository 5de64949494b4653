#include "long_memory/model_choice.hpp"

namespace tickfit {
namespace {

constexpr double clear_lead = 2;  // in BIC
constexpr double strong_lead = 6;

constexpr double stationary_limit = 0.5;

verdict verdict_of(double evidence, const quantity& d, bool magnitudes) noexcept {
  constexpr double like_a_price = 0.8;  // a log volatility has 0.4 to 0.7, and still returns to its level
  if (evidence < -clear_lead) return verdict::short_memory;
  if (evidence <= clear_lead || d.low.value_or(d.value) * d.high.value_or(d.value) <= 0) return verdict::undecided;
  if (d.value < 0) return verdict::antipersistent;
  // In magnitudes that is a daily pattern, or volatility that fades too slowly for the lags to show how.
  if (magnitudes && d.value >= like_a_price) return verdict::undecided;
  if (d.value >= like_a_price && d.low.value_or(d.value) >= stationary_limit) return verdict::nonstationary;
  return d.se ? verdict::long_memory : verdict::undecided;
}

}  // namespace

bool wanders(const measured_decay& measured, double forgotten) noexcept {
  constexpr double fewest_returns = 30;
  return measured.n * forgotten < fewest_returns;
}

model_choice choose_model(const measured_decay& measured, bool magnitudes, bool bars) noexcept {
  const auto bic = [&](double error, int parameters) {
    return measured.effective_n * std::log(error) + parameters * std::log(measured.n);
  };
  const auto score = [&](const decay_fit& fit) { return bic(fit.error, fit.parameter_count()); };

  const decay_fit arma = fit_decay(measured, decay_model::ma1, extra_term::ar);
  double best_short = std::min(0.0, score(arma));  // white noise scores 0
  for (const int order : {1, 2}) {
    best_short =
        std::min(best_short, bic(autoregression_error(measured, static_cast<std::size_t>(order)).value_or(1), order));
  }

  const decay_fit plain = fit_decay(measured, decay_model::arfima);
  const decay_fit with_ar = fit_decay(measured, decay_model::arfima, extra_term::ar);
  const decay_fit noisy = fit_decay(measured, decay_model::arfima, extra_term::noise);
  const decay_fit& richer = score(noisy) < score(with_ar) ? noisy : with_ar;
  // A second parameter multiplies d's error, so it takes over only with a strong lead. With less, it widens the
  // interval.
  const double lead = score(plain) - score(richer);
  const bool take_noisy = magnitudes && bic(noisy.error, 1) < 0;
  const decay_fit& chosen = take_noisy ? noisy : (lead > strong_lead ? richer : plain);
  model_choice choice{plain, chosen, with_interval(measured, chosen),
                      best_short - std::min(score(plain), score(richer))};
  if (chosen.term == extra_term::none && lead > 0) choice.d = widened(choice.d, with_interval(measured, richer));
  choice.verdict = verdict_of(choice.evidence, choice.d, take_noisy);
  // Under noise, any slow component reads as a high d, though its memory may be short.
  const bool slow_component = chosen.term == extra_term::noise && choice.d.value > stationary_limit;
  if (choice.verdict == verdict::short_memory || (choice.verdict == verdict::undecided && slow_component))
    choice.d = widened(choice.d, quantity{0});
  // A price under bounce: a root near 1, or a d above 0.5, that the first correlation hides. Bars have no bounce, so
  // they must also still remember their level at the last lag, which a log volatility does not.
  constexpr double mostly_level = 0.8;
  constexpr double hardly_forgotten = 0.7;
  const bool unit_root = measured.correlations[1] > mostly_level && wanders(measured, 1 - arma.extra);
  const bool high_d = choice.d.low.value_or(choice.d.value) >= stationary_limit;
  const bool may_be_price = (!bars && !magnitudes) || measured.correlations[measured.lags] > hardly_forgotten;
  if (choice.verdict == verdict::long_memory ? may_be_price && (unit_root || high_d) : unit_root)
    choice.verdict = verdict::nonstationary;
  return choice;
}

}  // namespace tickfit
