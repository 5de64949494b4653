#pragma once

#include "tickfit/engine/records.hpp"
#include "tickfit/scoring/forecaster.hpp"

namespace tickfit {

/// One thing that a series has to tell, on its way from the series' thread to the runner's caller.
struct result {
  enum class kind : std::uint8_t { solve, alert, mark, view, retirement };

  kind what = kind::solve;
  std::shared_ptr<const series_info> series = {};  ///< null for an alert that no series raised
  std::size_t variant = 0;
  std::uint64_t position = 0;  ///< of the step of work that gave it, among those of all series
  timestamp time = {};         ///< of a solve

  // A solve is kept only if the consumer's `prepare` puts it here, and that may add a view too.
  std::shared_ptr<const solve_record> solve = {};
  std::shared_ptr<const alert_record> alert = {};
  std::shared_ptr<const tickfit::mark> mark = {};  ///< its name is that of `series`
  std::shared_ptr<const series_view> view = {};
  std::optional<std::vector<forecast>> due_forecasts = {};
};

/// Where a runner's results go.
class result_consumer {
public:
  virtual ~result_consumer() = default;

  /// Does the costly part of the work on the series' own thread, so several calls may run at once. It may keep the
  /// solve in `made`, and append to `text`.
  virtual void prepare(const solve_result& solve, result& made, std::string& text) const = 0;
  /// As that of `estimate_sink`, on any thread.
  [[nodiscard]] virtual fit_use use_of(const series_info& /*series*/, std::size_t /*place*/) const { return {}; }
  /// On the runner's own thread, with the text that `prepare` wrote.
  virtual void take(const result& made, std::string_view text) = 0;

  /// In `runner::run`, once every result of some more input has been taken. `progress` is from 0 to 1, if known.
  virtual void end_round(std::optional<double> /*progress*/, std::uint64_t /*ticks*/) {}
  /// Called ten times a second while the runner waits for its threads. It may throw to end the run.
  virtual void while_waiting() {}
};

}  // namespace tickfit
