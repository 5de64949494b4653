#include "engine/plain_spread.hpp"

#include "engine/spread_combiner.hpp"
#include "tickfit/core/state_archive.hpp"

#include <numeric>

namespace tickfit {

bool plain_spread::suits(const series_info& series) noexcept {
  return series.composite != nullptr && series.composite->kind == composite::hedged_spread &&
         !takes_differences(series.settings->transform);
}

plain_spread::plain_spread(const series_info& series, std::size_t window)
    : names_(series.composite->legs), step_length_(series.settings->step_length()),
      logarithms_(takes_logarithm(series.settings->transform)), legs_(window, names_.size()),
      test_(series.settings->context(window, names_.size()).window), ring_(window) {}

void plain_spread::restate(std::size_t leg, const linear_map& change) noexcept {
  legs_.restate(leg, change, 0, UINT64_MAX);
  test_.rebuild(legs_);
  solve();
}

leg_values plain_spread::levels_at(std::uint64_t index) const noexcept {
  leg_values levels{};
  for (std::size_t leg = 0; leg < names_.size(); ++leg) levels[leg] = *legs_.values(index, leg);
  return levels;
}

void plain_spread::solve() noexcept {
  test_.advance(legs_);
  tested_ = test_.solve(legs_);
  if (!std::ranges::all_of(tested_.weights, usable)) tested_.weights = {};
  std::ranges::transform(std::span{tested_.weights}.subspan(1), ratios_.begin(), std::negate{});
  gross_value_ = gross_value_of(tested_.weights, levels_at(legs_.head() - 1), logarithms_);
}

double plain_spread::mean_wait(std::size_t leg) const noexcept {
  std::size_t moves = 0;
  for (std::uint64_t first = legs_.first() + 1; first < legs_.head(); first += block_size) {
    const double* const before = legs_.values(first - 1, leg);
    const std::size_t count = std::min<std::uint64_t>(block_size, legs_.head() - first);
    for (std::size_t i = 0; i < count; ++i) moves += std::size_t{before[i + 1] != before[i]};
  }
  return static_cast<double>(legs_.size()) / static_cast<double>(moves + 1);
}

/// Reversion within a few waits of a stale leg may be only that leg catching up.
bool plain_spread::may_be_catching_up(const parameter& kappa) const noexcept {
  constexpr double least_stale_wait = 2;
  constexpr double most_reversion_in_a_wait = 0.12;
  return kappa && longest_wait_ > least_stale_wait &&
         kappa->value * step_length_ * longest_wait_ > most_reversion_in_a_wait;
}

void plain_spread::lay_out() noexcept {
  longest_wait_ = 0;
  for (std::size_t leg = 0; leg < names_.size(); ++leg) longest_wait_ = std::max(longest_wait_, mean_wait(leg));
  ring_.clear();
  // The ratios are rounded too, and legs that are exactly collinear must still leave a flat spread.
  constexpr double rounding_allowance = 16;
  const double magnitude = rounding_allowance * gross_value_of(tested_.weights, levels_at(legs_.head() - 1), false);
  double value = 0;
  for (std::uint64_t index = legs_.first(); index < legs_.head(); ++index) {
    double sum = 0;
    for (std::size_t leg = 0; leg < names_.size(); ++leg) sum += tested_.weights[leg] * *legs_.values(index, leg);
    value = snap_equal(std::clamp(sum, -max_magnitude, max_magnitude), value, magnitude);
    ring_.push({&value, 1}, legs_.marks(index));
  }
}

void plain_spread::review(estimate& fitted, std::span<parameter> parameters) const noexcept {
  if (!last()) {
    std::ranges::fill(parameters, std::nullopt);
    fitted.verdict = verdict::none;
    if (fitted.status != status::warming) fitted.status = tested_.status;
    return;
  }
  if (!fitted.fit->has(role::verdict)) return;
  const bool is_denied = fitted.verdict == verdict::reverting && tested_.verdict != verdict::reverting;
  if (is_denied) fitted.verdict = verdict::no_evidence;
  const bool is_stale = may_be_catching_up(fitted["kappa"]);
  fitted.flags.set(flag::stale_samples, is_stale);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const std::string_view name = fitted.declared[i].name;
    parameter& number = parameters[i];
    if (is_denied && (name == "half_life" || name == "mean")) number.reset();
    if (number && is_stale && name == "kappa") number->low = std::min(0.0, number->low.value_or(0));
    if (number && is_stale && name == "half_life") number->high.reset();
    if (number && name == "p_value") number->value = std::max(number->value, tested_.p_value.value_or(1));
  }
}

std::optional<double> plain_spread::value_of(std::span<const double> levels) const noexcept {
  if (tested_.weights.front() == 0) return std::nullopt;
  const double value = std::inner_product(levels.begin(), levels.end(), tested_.weights.begin(), 0.0);
  return std::clamp(value, -max_magnitude, max_magnitude);
}

std::optional<double> plain_spread::last() const noexcept {
  return value_of(levels_at(legs_.head() - 1));
}

hedge_ratios plain_spread::hedge() const noexcept {
  if (tested_.weights.front() == 0) return {};
  const std::size_t others = names_.size() - 1;
  const bool has_margins = tested_.verdict == verdict::reverting && std::ranges::all_of(tested_.weight_margins, usable);
  return {names_.subspan(1), std::span{ratios_}.first(others),
          std::span{tested_.weight_margins}.subspan(1, has_margins ? others : 0)};
}

void plain_spread::exchange_state(state_archive& archive) {
  archive(legs_, test_, ring_, tested_, ratios_, gross_value_, longest_wait_);
}

}  // namespace tickfit
