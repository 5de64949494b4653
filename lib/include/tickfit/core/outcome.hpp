#pragma once
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tickfit {

/// `ok`, or the reason why a solve gives no answer.
enum class status : std::uint8_t {
  ok,
  warming,         ///< fewer than `min_samples` so far
  flat,            ///< every sample of the window is the same
  unresolved,      ///< the series changes too rarely to be measured at this step
  too_fast,        ///< it reverts within one step
  outside_domain,  ///< the series does what the model cannot, such as going below zero
};

inline constexpr status last_status = status::outside_domain;

enum class verdict : std::uint8_t {
  none,
  reverting,
  no_evidence,
  // Of the decay of dependence:
  long_memory,
  short_memory,
  antipersistent,
  nonstationary,
  undecided,
};

inline constexpr verdict last_verdict = verdict::undecided;

/// A caveat on an estimate; docs/estimates.md explains each.
enum class flag : std::uint8_t {
  closing,
  gap,
  spans_break,
  step_too_fine,
  overflow,
  off_grid,
  noise_in_sigma,
  noise_not_ruled_out,
  smooth,
  uneven_volatility,
  not_stationary,
  modes_overlap,
  short_window,
  misfit,
  at_bound,
  ambiguous,
  inputs_estimated,
  looks_like_increments,
  stale_samples,
  restored,
  noisy,
  non_gaussian,
  possible_split,
  clock_jump,
  skipped_ticks,
  level_change,
  bad_run,
  few_moves,
  several_scales,
  coarse_step,
  day_assumed,
  no_benchmark,
};
inline constexpr std::size_t flag_count = static_cast<std::size_t>(flag::no_benchmark) + 1;

/// The words that messages use.
[[nodiscard]] std::string_view name(status value) noexcept;
[[nodiscard]] std::string_view name(verdict value) noexcept;
[[nodiscard]] std::string_view name(flag value) noexcept;

class flag_set {
public:
  flag_set() = default;
  explicit flag_set(flag only) noexcept : bits_(bit(only)) {}

  void operator|=(flag_set more) noexcept { bits_ |= more.bits_; }
  void set(flag which, bool on = true) noexcept { bits_ |= on ? bit(which) : 0U; }
  [[nodiscard]] bool has(flag which) const noexcept { return (bits_ & bit(which)) != 0; }

  template <class Visit> void for_each(Visit visit) const {
    for (std::uint64_t left = bits_; left != 0; left &= left - 1) visit(static_cast<flag>(std::countr_zero(left)));
  }

private:
  static constexpr std::uint64_t bit(flag which) noexcept { return std::uint64_t{1} << static_cast<unsigned>(which); }
  std::uint64_t bits_ = 0;
};

/// Half-width of a 95% normal interval, in standard errors.
inline constexpr double z_95 = 1.959963984540054;

/// A number with its standard error and 95% interval, where it has them.
struct quantity {
  double value = 0;
  std::optional<double> se = std::nullopt;
  std::optional<double> low = std::nullopt;
  std::optional<double> high = std::nullopt;

  /// With the interval value ± 1.96 se.
  [[nodiscard]] static quantity symmetric(double value, double se) noexcept;
  /// For a positive value whose logarithm has the standard error `log_se`.
  [[nodiscard]] static quantity positive(double value, double log_se) noexcept;
};

/// A parameter of a fit; empty where it does not apply.
using parameter = std::optional<quantity>;

/// Leaves out a value, error or bound that is NaN or infinite.
void drop_non_finite(parameter& value) noexcept;

/// What every solve reports beside its parameters.
struct outcome {
  tickfit::status status = status::warming;
  tickfit::verdict verdict = verdict::none;
  flag_set flags;
  std::size_t n = 0;  ///< samples behind the answer
};

}  // namespace tickfit
