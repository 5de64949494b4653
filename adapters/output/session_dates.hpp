#pragma once
#include "tickfit/engine/estimate.hpp"

/// A daily series' results become known at the end of their session, which may be the next midnight. A reader knows
/// them by the session's date.
namespace tickfit {

/// Whether the series' samples are of dates, each given as midnight UTC.
[[nodiscard]] bool is_dated(const series_settings& settings, timestamp newest_sample);

/// The date of the session that ends at `time`, if the series is daily and one does. `solve` is any of the series'.
[[nodiscard]] std::optional<timestamp> session_ending_at(timestamp time, const solve_result& solve);

}  // namespace tickfit
