#pragma once
#include "tickfit/core/outcome.hpp"
#include "tickfit/density/transition_table.hpp"

#include <array>
#include <optional>

namespace tickfit {

class state_archive;

struct transition_options {
  bool scaled = true;  ///< divide steps by their forecast volatility; off is slightly better where that is constant
  const step_scales* scales = nullptr;  ///< the forecasts, which must outlive it; if null, it makes them from the steps
};

struct transition_estimate : outcome {
  parameter q01, q05, q50, q95, q99;  ///< of the next sample
  parameter no_move;                  ///< the chance that the next sample equals this one
  /// The chance of a move below the last one, as forecast before it (ties count half): near 0 or 1 is
  /// a surprise. Empty after a break.
  parameter surprise;
};

/// The law of the next sample: an atom at `level`, and a density of the rest.
struct forecast_curve {
  static constexpr std::size_t nodes = 2 * transition_table::nodes;

  double level = 0;
  double no_move = 0;
  tickfit::axis axis;
  std::array<double, nodes> density{};  ///< integrates to 1 - no_move
  double effective_pairs = 0;
};

/// Nadaraya-Watson estimates of μ(x) and σ(x) in dX = μ dt + σ dW, averaged over the window.
struct coefficient_curves {
  struct point {
    double level = 0;  ///< the mean level under the kernel, which undoes most of its flattening
    quantity drift;
    quantity diffusion;
  };

  std::size_t size = 0;
  std::array<point, transition_table::nodes> points;
};

/// The joint kernel density of (level, scaled step) over the pairs that moved.
struct joint_density {
  static constexpr std::size_t nodes = transition_table::nodes;

  joint_density() noexcept {}  // NOLINT(modernize-use-equals-default): `= default` would zero the masses first

  tickfit::axis level;
  tickfit::axis scaled_step;
  std::array<float, nodes * nodes> masses;  ///< each cell's probability; the step varies fastest

  [[nodiscard]] double density(std::size_t row, std::size_t column) const noexcept {
    return double{masses[row * nodes + column]} / (level.spacing * scaled_step.spacing);
  }
};

/// The kernel estimate of the transition density p(next sample | this one). See `windowed` for the
/// calls, and docs/methods.md for the method. The curves are empty unless the status is `ok`.
class transition_estimator {
public:
  explicit transition_estimator(const window_options& window, const transition_options& options = {})
      : dt_(window.dt), widening_(window.averaged ? 3.0 / 2 : 1), table_(window, options.scaled, options.scales) {}

  void advance(const sample_ring& ring) noexcept { table_.advance(ring); }
  void rebuild(const sample_ring& ring) noexcept { table_.rebuild(ring); }
  [[nodiscard]] transition_estimate solve(const sample_ring& ring) const noexcept;

  /// The law of the next sample if the series stood at `level`, at today's volatility.
  [[nodiscard]] std::optional<forecast_curve> forecast(const sample_ring& ring, double level) const noexcept;

  /// Levels with too few pairs near them are left out.
  [[nodiscard]] std::optional<coefficient_curves> coefficients(const sample_ring& ring) const noexcept;

  /// Within 5e-3 of the peak of the exact sum over the pairs on the grid. The bandwidths are in the units of the two
  /// axes, and are held between 0.73 and 8 node spacings.
  [[nodiscard]] std::optional<joint_density> joint(const sample_ring& ring, double level_bandwidth,
                                                   double step_bandwidth) const noexcept;

  [[nodiscard]] const transition_table& table() const noexcept { return table_; }

  void exchange_state(state_archive& archive);

private:
  [[nodiscard]] outcome assess(const sample_ring& ring) const noexcept;

  double dt_;
  double widening_;  // steps of averages have 2/3 of the hidden process's variance
  transition_table table_;
};

}  // namespace tickfit
