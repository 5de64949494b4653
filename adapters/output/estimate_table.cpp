#include "adapters/output/estimate_table.hpp"

#include "adapters/output/detail_table.hpp"
#include "adapters/output/messages.hpp"
#include "adapters/output/ranked_table.hpp"
#include "adapters/output/session_dates.hpp"
#include "adapters/output/text_grid.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace tickfit {
namespace {

/// In order of name.
std::vector<listed_series> list_series(std::span<const latest_state::shared_solve> solves, const live_facts& live) {
  std::map<std::string, std::vector<listed_estimate>> by_name;
  for (const auto& solve : solves) {
    std::vector<listed_estimate>& estimates = by_name[printable(solve->series)];
    for (const estimate& each : solve->estimates) estimates.push_back({solve.get(), &each});
  }
  std::vector<listed_series> series;
  series.reserve(by_name.size());
  for (auto& [shown, estimates] : by_name) {
    // The declarations' addresses are in the order of `all_fits()`.
    std::ranges::sort(estimates, {}, [](const listed_estimate& each) { return each.fitted->fit; });
    const auto found = live.marks.find(shown);
    const bool is_marked = found != live.marks.end() && found->second.as_of >= estimates.front().solve->as_of;
    series.push_back({shown, std::move(estimates), live.stale.contains(shown), is_marked ? &found->second : nullptr});
  }
  return series;
}

/// The fits of the estimates that are `wanted`. Reversion and risk lead, since a screen may cut off the rest.
template <class Wanted>
std::vector<const fit_declaration*> fits_among(std::span<const listed_series> series, Wanted wanted) {
  std::set<const fit_declaration*> found;
  for (const listed_series& one : series) {
    for (const listed_estimate& each : one.estimates) {
      if (wanted(one, *each.fitted->fit)) found.insert(each.fitted->fit);
    }
  }
  std::vector<const fit_declaration*> fits(found.begin(), found.end());
  for (const role leading : {role::risk, role::half_life})
    std::ranges::stable_partition(fits, [leading](const fit_declaration* fit) { return fit->has(leading); });
  return fits;
}

std::size_t lines_in(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

void append_table(std::string& text, std::string_view table) {
  text.append(text.empty() ? "" : "\n").append(table);
}

std::string tables_of_few(std::span<const listed_series> series, table_detail detail, std::size_t width) {
  std::string text;
  for (const fit_declaration* const fit : fits_among(series, [](const auto&, const auto&) { return true; }))
    append_table(text, detail_table(*fit, series, detail, SIZE_MAX, width));
  return text;
}

/// The ranked table, if there is a fit of reversion. Other fits get tables of their own, but for those that it takes
/// columns from and those that run without being asked for.
std::string tables_of_many(std::span<const listed_series> series, const table_room& room) {
  const bool ranked =
      std::ranges::any_of(series, [](const auto& each) { return static_cast<bool>(each.in_role(role::half_life)); });
  const auto others = fits_among(series, [ranked](const listed_series& one, const fit_declaration& fit) {
    return !ranked || !(fit.by_default || is_in_ranked_table(one, fit));
  });
  const auto render = [&](std::size_t most_series) {
    std::string text = ranked ? ranked_table(series, most_series, room) : "";
    for (const fit_declaration* const fit : others)
      append_table(text, detail_table(*fit, series, table_detail::one_line, most_series, room.width));
    return text;
  };
  const std::size_t tables = others.size() + (ranked ? 1 : 0);
  std::size_t most_series = std::clamp<std::size_t>(room.lines / tables, 1, series.size());
  std::string text = render(most_series);
  while (lines_in(text) > room.lines && most_series > 1) text = render(--most_series);
  return text;
}

constexpr std::size_t most_in_detail = 4;

}  // namespace

std::string estimates_as_table(std::span<const latest_state::shared_solve> solves, const live_facts& live,
                               const table_room& room) {
  std::vector<listed_series> series = list_series(solves, live);
  if (series.size() <= most_in_detail) {
    std::string text = tables_of_few(series, table_detail::intervals, room.width);
    if (lines_in(text) > room.lines) text = tables_of_few(series, table_detail::values, room.width);
    if (lines_in(text) <= room.lines || series.size() == 1) return text;
  }
  rank_by_stretch(series);
  return tables_of_many(series, room);
}

fit_use use_in_table(const series_info& series, std::size_t place) {
  const auto gives_half_life = [](const fit_declaration* fit) { return fit->has(role::half_life); };
  const bool is_ranked = series.index >= most_in_detail && std::ranges::any_of(series.fits, gives_half_life);
  const fit_declaration& fit = *series.fits[place];
  const bool gives_a_column = std::ranges::any_of(ranked_roles, [&fit](role each) { return fit.has(each); });
  return {.is_read = !is_ranked || !fit.by_default || gives_a_column};
}

alert_row alert_row::dated_by(const solve_result* solve) const {
  alert_row dated = *this;
  if (solve != nullptr) dated.time = session_ending_at(time, *solve).value_or(time);
  return dated;
}

std::vector<std::string> alert_row::cells() const {
  return {short_time(time), series, kind, on ? "on" : "off", text};
}

std::string alerts_as_table(std::span<const alert_row> alerts, std::uint64_t count) {
  if (alerts.empty()) return {};
  text_rows rows(alerts.size());
  std::ranges::transform(alerts, rows.begin(), &alert_row::cells);
  const std::string which =
      count > rows.size() ? fmt::format(": the last {} of {} changes", rows.size(), with_commas(count)) : "";
  return fmt::format("\nalerts{}\n{}", which, aligned(rows, SIZE_MAX));
}

std::string as_table(const latest_state& latest) {
  std::vector<latest_state::shared_solve> solves;
  for (const auto& [series, index] : latest.indexes()) solves.push_back(latest.find(index));
  std::vector<alert_row> alerts;
  for (const auto& each : latest.recent_alerts()) {
    const alert_row row{each->time, printable(each->series), std::string(each->name()), each->on,
                        printable(alert_text(*each))};
    alerts.push_back(row.dated_by(latest.find(each->series).get()));
  }
  std::ranges::reverse(alerts);
  std::string text = estimates_as_table(solves);
  if (solves.size() > most_in_detail) text += "  -o FILE.csv writes every parameter, with its interval\n";
  return text + wrapped(alerts_as_table(alerts, latest.alerts_taken()), table_room{}.width);
}

}  // namespace tickfit
