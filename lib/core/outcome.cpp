#include "tickfit/core/outcome.hpp"

#include <array>
#include <cmath>

namespace tickfit {

std::string_view name(status value) noexcept {
  static constexpr auto names =
      std::to_array<std::string_view>({"ok", "warming", "flat", "unresolved", "too_fast", "outside_domain"});
  return names[static_cast<std::size_t>(value)];
}

std::string_view name(verdict value) noexcept {
  static constexpr auto names = std::to_array<std::string_view>(
      {"", "reverting", "no_evidence", "long", "short", "antipersistent", "nonstationary", "undecided"});
  return names[static_cast<std::size_t>(value)];
}

std::string_view name(flag value) noexcept {
  static constexpr auto names = std::to_array<std::string_view>({"closing",
                                                                 "gap",
                                                                 "spans_break",
                                                                 "step_too_fine",
                                                                 "overflow",
                                                                 "off_grid",
                                                                 "noise_in_sigma",
                                                                 "noise_not_ruled_out",
                                                                 "smooth",
                                                                 "uneven_volatility",
                                                                 "not_stationary",
                                                                 "modes_overlap",
                                                                 "short_window",
                                                                 "misfit",
                                                                 "at_bound",
                                                                 "ambiguous",
                                                                 "inputs_estimated",
                                                                 "looks_like_increments",
                                                                 "stale_samples",
                                                                 "restored",
                                                                 "noisy",
                                                                 "non_gaussian",
                                                                 "possible_split",
                                                                 "clock_jump",
                                                                 "skipped_ticks",
                                                                 "level_change",
                                                                 "bad_run",
                                                                 "few_moves",
                                                                 "several_scales",
                                                                 "coarse_step",
                                                                 "day_assumed",
                                                                 "no_benchmark"});
  static_assert(names.size() == flag_count);
  return names[static_cast<std::size_t>(value)];
}

quantity quantity::symmetric(double value, double se) noexcept {
  return {value, se, value - z_95 * se, value + z_95 * se};
}

quantity quantity::positive(double value, double log_se) noexcept {
  const double factor = std::exp(z_95 * log_se);
  return {value, value * log_se, value / factor, value * factor};
}

void drop_non_finite(parameter& value) noexcept {
  if (!value) return;
  for (std::optional<double>* part : {&value->se, &value->low, &value->high}) {
    if (!std::isfinite(part->value_or(0))) part->reset();
  }
  if (!std::isfinite(value->value)) value.reset();
}

}  // namespace tickfit
