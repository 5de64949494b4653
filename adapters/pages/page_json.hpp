#pragma once

#include "adapters/output/latest_state.hpp"
#include "adapters/pages/solve_history.hpp"

/// What the dashboard and the report show, as JSON. docs/dashboard.md describes it.
namespace tickfit {

/// A series that has had a solve.
struct shown_series {
  const solve_record* solve;
  const latest_state* latest;              ///< for its alerts
  std::optional<timestamp> received = {};  ///< by the wall clock, if it is live
  const mark* present = nullptr;           ///< its newest mark, if it has had one
};

/// The members that say how a series' times read.
void write_clock(json_writer& json, const series_settings& settings, timestamp newest);
/// Its line of the overview.
void write_row(json_writer& json, const shown_series& series);
/// All that its own page draws. An outline has only the main parameters of the fits that its row shows.
void write_page(json_writer& json, const shown_series& series, const solve_history& history, const series_view& view,
                bool is_outline = false);
/// Each of its estimates, as on the bus, as items of an array.
void write_estimates(json_writer& json, const solve_record& solve);
/// {"active":[...],"recent":[...],"active_count":n,"sent":n,"fired":{kind:n}}, with the newest `most` in each array.
void write_alerts(json_writer& json, const latest_state& latest, std::size_t most);
/// The members that every page needs: the version, and the meanings of words.
void write_preamble(json_writer& json);

}  // namespace tickfit
