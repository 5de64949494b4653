#pragma once

#include "adapters/output/latest_state.hpp"

/// Estimates and alerts as tables for a person to read.
namespace tickfit {

/// A table for each fit. If they would take more than `max_lines`, intervals are left out, and then series. The series
/// in `stale` are shown as stale in place of their state.
[[nodiscard]] std::string estimates_as_table(std::span<const latest_state::shared_solve> solves,
                                             std::span<const std::string> stale = {}, std::size_t max_lines = SIZE_MAX);

/// An alert's time, series, kind, state and text.
using alert_row = std::vector<std::string>;

/// `rows` are the newest of `count` alerts. Empty if there are none.
[[nodiscard]] std::string alerts_as_table(const std::vector<alert_row>& rows, std::uint64_t count);

/// The estimates and the recent alerts.
[[nodiscard]] std::string as_table(const latest_state& latest);

}  // namespace tickfit
