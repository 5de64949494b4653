#include "diffusion/hedged_reversion.hpp"

#include "diffusion/bar_reversion.hpp"

namespace tickfit {
namespace {

/// The spread's own rate is the more robust, and needs only the hedge's bias taken off.
quantity less_hedge_bias(quantity kappa, const two_way_estimate& tested, double span) noexcept {
  constexpr double bias_times_span = 2;  // for each ratio
  const auto ratios = std::ranges::count_if(tested.weights, [](double weight) { return weight != 0; }) - 1;
  const double bias = bias_times_span * static_cast<double>(ratios) / span;
  const auto corrected = [bias](double rate) { return std::max(std::min(rate, 0.0), rate - bias); };
  kappa.value = corrected(kappa.value);
  if (kappa.low) kappa.low = corrected(*kappa.low);
  return kappa;
}

}  // namespace

void allow_for_hedge(const two_way_estimate& tested, const window_options& options, ou_estimate& result) noexcept {
  constexpr double size_of_test = 0.05;
  if (!result.kappa) return;
  quantity kappa = less_hedge_bias(*result.kappa, tested, static_cast<double>(result.n) * options.dt);
  const bool passes = tested.verdict == verdict::reverting;
  if (passes && kappa.value <= 0 && tested.rate) kappa = per_time(*tested.rate, options.dt);
  result.flags.set(flag::smooth, tested.flags.has(flag::smooth));
  const bool is_vetoed = result.flags.has(flag::smooth) || result.flags.has(flag::uneven_volatility);
  const bool reverts = passes && !is_vetoed && kappa.value > 0;
  // After a change of level the spread's own mean is that of the newest level.
  const parameter mean = result.flags.has(flag::level_change) && result.mean ? result.mean : tested.mean;

  result.kappa = kappa;
  result.verdict = passes && !reverts ? verdict::no_evidence : tested.verdict;
  result.score = tested.status == status::ok ? parameter{quantity{tested.score}} : std::nullopt;
  result.p_value = tested.p_value ? parameter{quantity{*tested.p_value}} : std::nullopt;
  if (result.p_value && !reverts) result.p_value->value = std::max(result.p_value->value, size_of_test);
  result.mean = reverts ? mean : std::nullopt;
  result.half_life = reverts ? parameter{selected_half_life(kappa, tested.p_value.value_or(1))} : std::nullopt;
}

}  // namespace tickfit
