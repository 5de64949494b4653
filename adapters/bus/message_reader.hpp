#pragma once

#include "adapters/output/estimate_table.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

/// Reads the messages of a daemon in another process.
namespace tickfit {

/// A `status` message in words that are safe for a terminal.
struct status_summary {
  std::string totals;
  std::string http_url;
  double uptime_seconds = 0;
  std::vector<std::string> warnings;  ///< a line each; they change only when the daemon's state does
};

/// Empty if the payload is no status. Of the stale symbols, those in `first` are named before the others.
[[nodiscard]] std::optional<status_summary> summarise_status(std::string_view payload,
                                                             std::span<const std::string> first);

/// A solve with that one estimate. Null if the payload is none, or is of a fit that this build does not know.
[[nodiscard]] latest_state::shared_solve read_estimate(std::string_view payload);

/// The series' printable name, and its mark, whose own `series` is empty. Empty if the payload is no mark.
[[nodiscard]] std::optional<std::pair<std::string, mark>> read_mark(std::string_view payload);

/// Empty if the payload is no alert.
[[nodiscard]] std::optional<alert_row> read_alert(std::string_view payload);

}  // namespace tickfit
