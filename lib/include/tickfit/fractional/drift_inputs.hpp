#pragma once
#include "tickfit/fractional/drift_function.hpp"
#include "tickfit/fractional/hurst.hpp"
#include "tickfit/window/window_cursor.hpp"

#include <optional>
#include <vector>

namespace tickfit {

struct drift_input_values {
  drift_noise noise;
  double hurst_se = 0;
  double log_step_sigma_se = 0;  ///< of the logarithm of sigma dt^H
};

class state_archive;

/// The H and sigma behind a drift fit. Each change costs a new table, so those that are estimated are rounded,
/// are reviewed only at fixed sample counts, and move only by more than their standard error.
class drift_inputs {
public:
  using values = drift_input_values;

  drift_inputs(const window_options& window, std::optional<double> hurst, std::optional<double> sigma,
               hurst_pull pull = hurst_pull::linear);

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;

  [[nodiscard]] bool estimated() const noexcept { return !estimators_.empty(); }
  /// Empty unless the status of `state` is `ok`.
  [[nodiscard]] const std::optional<values>& held() const noexcept { return held_; }
  /// The status and flags of the last review.
  [[nodiscard]] const outcome& state() const noexcept { return state_; }

  void exchange_state(state_archive& archive);

private:
  void review(const sample_ring& ring) noexcept;
  [[nodiscard]] std::optional<values> estimate(const sample_ring& ring) noexcept;
  [[nodiscard]] bool still_holds(const values& old, const values& fresh) const noexcept;

  double dt_;
  std::optional<double> hurst_;
  std::optional<double> sigma_;
  std::vector<hurst_estimator> estimators_;
  std::optional<values> held_;
  outcome state_;
  block_clock clock_;
  std::uint64_t next_review_ = min_samples;
};

}  // namespace tickfit
