#pragma once
#include "daemon/web/alert_book.hpp"
#include "daemon/web/series_portrait.hpp"
#include "daemon/web/solve_history.hpp"

/// What the dashboard and the report show, as JSON. docs/dashboard.md describes it.
namespace tickfit {

/// What is remembered of a series that has had a solve.
struct series_record {
  std::string name;
  std::vector<std::string> estimates;  ///< the latest of each fit, as on the bus
  solve_history history;
  std::optional<timestamp> received;  ///< by the wall clock, if it is live
};

/// Appends its line of the overview.
void append_row(std::string& out, const series_record& series, const alert_book& alerts);

/// Appends all that its own page draws.
void append_page(std::string& out, const series_record& series, const series_portrait& portrait,
                 const alert_book& alerts);

/// Appends the members that every page needs: the version, and the meanings of words.
void append_preamble(std::string& out, std::string_view version);

}  // namespace tickfit
