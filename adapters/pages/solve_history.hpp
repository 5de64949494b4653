#pragma once
#include "adapters/pages/alert_history.hpp"
#include "adapters/pages/drawn_numbers.hpp"
#include "adapters/pages/forecast_track.hpp"
#include "adapters/pages/state_history.hpp"
#include "adapters/pages/value_history.hpp"

namespace tickfit {

/// All that a page tells of one series' past: the numbers of its solves, thinned by their extremes, the forecasts of
/// its window, and each change of state and each alert, with its own time. What it leaves out is counted. If the
/// series' fits change, it keeps what the old and the new ones both have.
class solve_history {
public:
  void add(const solve_result& solve, const history_limits& limits);
  void add(const alert& change, const history_limits& limits) { alerts_.add(change, limits.events); }
  /// Gives back memory, after the limits have fallen.
  void shrink(const history_limits& limits);

  [[nodiscard]] bool has_solves() const noexcept { return !values_.empty(); }
  [[nodiscard]] const alert_history& alerts() const noexcept { return alerts_; }
  [[nodiscard]] const forecast_track& forecasts() const noexcept { return forecasts_; }
  /// How many changes of state or flags it has seen.
  [[nodiscard]] std::uint64_t changes() const noexcept;

  // docs/dashboard.md describes what these write.
  /// The object "solves".
  void write_times(json_writer& json) const;
  /// The members "states" and "changes" of one fit.
  void write_states(json_writer& json, std::size_t fit) const;
  /// The object "history" of one parameter. Parameters are numbered through all the fits, and then the hedge ratios.
  void write_parameter(json_writer& json, std::size_t place) const { values_.write_column(json, place + 1); }

  /// The stored form, which docs/journal.md describes.
  [[nodiscard]] std::string pack() const;
  /// Throws a data_error if the bytes are no such form.
  [[nodiscard]] static solve_history unpack(std::string_view bytes);

private:
  void take_on_fits_of(const solve_result& solve);

  std::optional<std::size_t> series_index_;  // of the series whose fits it has taken on
  std::uint64_t seq_ = 0;                    // of the newest solve
  std::uint64_t missed_ = 0;
  value_history values_;
  std::vector<state_history> states_;  // by fit
  alert_history alerts_;
  forecast_track forecasts_;
};

}  // namespace tickfit
