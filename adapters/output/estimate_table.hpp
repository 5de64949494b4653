#pragma once

#include "adapters/output/latest_state.hpp"

#include <set>

/// Estimates and alerts as tables for a person to read.
namespace tickfit {

/// What a table may take of a terminal.
struct table_room {
  std::size_t lines = SIZE_MAX;
  std::size_t width = 80;
};

/// What a daemon has said beside its estimates, by the series' printable names.
struct live_facts {
  std::set<std::string> stale;
  std::map<std::string, mark> marks;
};

/// A few series get a table for each fit. Many get a line each, the most stretched first, and so do a few whose tables
/// have too many lines for the room, even without intervals. The last series are left out if that is still too many.
[[nodiscard]] std::string estimates_as_table(std::span<const latest_state::shared_solve> solves,
                                             const live_facts& live = {}, const table_room& room = {});

/// What `as_table` reads of the fit at `place`, if it is given the closing estimates of all series.
[[nodiscard]] fit_use use_in_table(const series_info& series, std::size_t place);

/// An alert as it is shown.
struct alert_row {
  timestamp time;
  std::string series;
  std::string kind;
  bool on = false;
  std::string text;

  /// An alert at the end of a daily series' session gets that session's date. `solve` is any of the series', or null.
  [[nodiscard]] alert_row dated_by(const solve_result* solve) const;
  [[nodiscard]] std::vector<std::string> cells() const;
};

/// `alerts` are the newest of `count`. Empty if there are none.
[[nodiscard]] std::string alerts_as_table(std::span<const alert_row> alerts, std::uint64_t count);

/// The estimates and the recent alerts.
[[nodiscard]] std::string as_table(const latest_state& latest);

}  // namespace tickfit
