#pragma once

#include "tickfit/engine/estimate.hpp"

#include <array>
#include <deque>

namespace tickfit {

inline constexpr std::array scored_levels{0.01, 0.05, 0.5, 0.95, 0.99};
using by_level = std::array<double, scored_levels.size()>;

/// Where a step lies in its session. All steps of a market with no nights are `middle`.
enum class day_part : std::uint8_t { opening_hour, middle, closing_hour, overnight };
inline constexpr auto day_part_names =
    std::to_array<std::string_view>({"opening_hour", "middle", "closing_hour", "overnight"});

/// The roles of the fits that give the next change a band, from its 1% to its 99% quantile.
inline constexpr std::array banded_roles{role::risk, role::forecast};
struct change_band {
  double low;
  double high;
};

/// What one solve foretold of a series' change, and what then happened.
struct forecast {
  timestamp made;
  std::uint64_t origin = 0;  ///< the number of the newest sample
  double level = 0;          ///< its value
  double step_variance = 0;  ///< of the last 250 samples' steps, which is all that the baseline knows
  std::size_t steps = 1;     ///< how far ahead it looks
  std::optional<by_level> quantiles = {};
  std::array<std::optional<change_band>, banded_roles.size()> bands = {};
  day_part part = day_part::middle;
  std::optional<double> variance = {};
  std::optional<double> expected_change = {};
  double change = 0;  ///< once it is due
  duration step{};    ///< of its series; zero without a clock
};

/// Both are in the series' own steps.
struct forecast_plan {
  std::size_t horizon = 1;
  std::size_t baseline_step = 1;  ///< over the horizon, the baseline knows the variance of changes this long
};

/// Keeps what one series' estimates foretell until the samples have come. It reads the window, so it works on the
/// series' own thread.
class forecaster {
public:
  forecaster(forecast_plan plan, bool needs_full_window) : plan_(plan), ready_(!needs_full_window) {}

  /// The earlier forecasts that are now due, or nothing until forecasts have begun.
  [[nodiscard]] std::optional<std::vector<forecast>> see(const solve_result& solve);

private:
  void foretell(const solve_result& solve);
  void foretell_next(const solve_result& solve, forecast next);

  forecast_plan plan_;
  bool ready_;
  std::uint64_t adjustments_ = 0;
  std::optional<forecast> of_next_;
  std::deque<forecast> of_horizon_;
};

}  // namespace tickfit
