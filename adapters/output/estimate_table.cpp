#include "adapters/output/estimate_table.hpp"

#include "adapters/output/glossary.hpp"
#include "adapters/output/messages.hpp"
#include "adapters/output/text_grid.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace tickfit {
namespace {

using grid = std::vector<std::vector<std::string>>;

/// One line of a fit's table.
struct table_entry {
  const solve_result* solve;
  const estimate* fitted;
  std::string state;  // the verdict, or else the status
};
using table_entries = std::map<std::string, table_entry>;  // by the series' printable name

std::string notes_on(const std::string& series, const solve_result& solve) {
  std::vector<std::string> parts;
  parts.reserve(solve.hedge.legs.size());
  for (std::size_t i = 0; i < solve.hedge.legs.size(); ++i) {
    const std::string margin = solve.hedge.margins.empty() ? "" : fmt::format(" (± {:.2g})", solve.hedge.margins[i]);
    parts.push_back(fmt::format("{:.4g} {}{}", solve.hedge.ratios[i] + 0.0, printable(solve.hedge.legs[i]), margin));
  }
  if (!parts.empty()) return fmt::format("  {} is hedged with {}\n", series, fmt::join(parts, ", "));
  for (const std::string& leg : solve.legs) parts.push_back(fmt::format("{} is {}", parts.size() + 1, printable(leg)));
  return parts.empty() ? "" : fmt::format("  in {}, {}\n", series, fmt::join(parts, ", "));
}

bool has_parameters(const estimate& fitted) {
  return std::ranges::any_of(fitted.parameters, &parameter::has_value);
}

/// A declared unit with the series' own left out: "X/√T" in seconds is "/√s".
std::string unit_text(std::string_view declared, const std::string& time_unit) {
  std::string text;
  for (const std::string_view own : {"√X", "X²", "X", "R", "1"}) consume(declared, own);
  for (const char c : declared) text += c == 'T' ? time_unit : std::string(1, c);
  return text;
}

/// A number with no standard error is shown to four digits, or whole if it is.
double error_of(const quantity& number) {
  constexpr double to_whole_numbers = 3;
  return number.se.value_or(number.value == std::round(number.value) ? to_whole_numbers
                                                                     : std::abs(number.value) * 3e-3);
}

/// "±0.3" if the interval is about even, else "12..19".
std::string interval_text(const quantity& number) {
  constexpr double max_lopsidedness = 0.2;
  if (!number.low && !number.high) return "";
  if (number.low && number.high) {
    const double half_width = (*number.high - *number.low) / 2;
    const bool even = std::abs(*number.low + half_width - number.value) <= max_lopsidedness * half_width;
    if (even) return "±" + rounded(half_width, error_of(number));
  }
  const auto end = [&](std::optional<double> value) { return value ? rounded(*value, 3 * error_of(number)) : ""; };
  return end(number.low) + ".." + end(number.high);
}

/// A line for each word of the glossary that is in use, with the series that it is said of.
std::string explain(const std::map<std::string, std::vector<std::string_view>>& users_of) {
  std::string text;
  for (const auto& [word, meaning] : glossary) {
    constexpr std::size_t most_named = 4;
    const auto users = users_of.find(std::string(word));
    if (users == users_of.end()) continue;
    const auto& names = users->second;
    const std::string which = names.size() > most_named ? fmt::format(" ({} series)", names.size())
                                                        : fmt::format(" ({})", fmt::join(names, ", "));
    text += fmt::format("  {}{}: {}\n", word, names.empty() ? "" : which, meaning);
  }
  return text;
}

/// Those of the headline's parameters that any of the series has.
std::vector<const parameter_declaration*> headline_of(const fit_declaration& fit, const table_entries& series) {
  std::vector<const parameter_declaration*> columns;
  for (const std::string_view column : fit.headline) {
    for (const auto& [name, entry] : series) {
      const auto found = std::ranges::find(entry.fitted->declared, column, &parameter_declaration::name);
      if (found == entry.fitted->declared.end()) continue;
      columns.push_back(&*found);
      break;
    }
  }
  return columns;
}

/// A value and its interval. Returns are in percent.
std::pair<std::string, std::string> cells_of(const estimate& fitted, const parameter_declaration& column) {
  const parameter number = fitted[column.name];
  if (!number) return {"-", ""};
  if (column.unit != "R" || fitted["relative"].value_or(quantity{}).value == 0)
    return {rounded(number->value, error_of(*number)), interval_text(*number)};
  const auto in_percent = [](std::optional<double> part) { return part ? std::optional{100 * *part} : std::nullopt; };
  const quantity percent{100 * number->value, in_percent(number->se), in_percent(number->low),
                         in_percent(number->high)};
  return {rounded(percent.value, error_of(percent)) + '%', interval_text(percent)};
}

/// A column for each headline parameter.
grid wide_rows(const fit_declaration& fit, const table_entries& series, bool with_intervals) {
  const std::vector<const parameter_declaration*> columns = headline_of(fit, series);
  const std::string_view first_unit = series.begin()->second.solve->unit;
  const bool one_unit =
      std::ranges::all_of(series, [&](const auto& each) { return each.second.solve->unit == first_unit; });
  grid rows{{"series", "state", "n"}, {"", "", ""}};
  for (const parameter_declaration* const column : columns) {
    rows[0].push_back(column->name);
    rows[1].push_back(unit_text(column->unit, one_unit ? printable(first_unit) : "T"));
  }
  if (std::ranges::all_of(rows[1], &std::string::empty)) rows.pop_back();
  for (const auto& [name, entry] : series) {
    std::vector<std::string> values{one_unit ? name : fmt::format("{} (T = {})", name, printable(entry.solve->unit)),
                                    entry.state, with_commas(entry.fitted->n)};
    std::vector<std::string> intervals{"", "  95%", ""};
    for (const parameter_declaration* const column : columns) {
      auto [value, interval] = cells_of(*entry.fitted, *column);
      values.push_back(std::move(value));
      intervals.push_back(std::move(interval));
    }
    rows.push_back(values);
    if (with_intervals && has_parameters(*entry.fitted)) rows.push_back(intervals);
  }
  return rows;
}

/// A row for each parameter.
grid long_rows(const table_entries& series) {
  grid rows{{"series", "state", "n", "time in", "parameter", "value", "95%"}};
  for (const auto& [name, entry] : series) {
    const estimate& fitted = *entry.fitted;
    std::vector<std::string> row{name, entry.state, with_commas(fitted.n), printable(entry.solve->unit)};
    if (!has_parameters(fitted)) rows.push_back(row);
    for (std::size_t i = 0; i < fitted.parameters.size(); ++i) {
      const parameter& number = fitted.parameters[i];
      if (!number) continue;
      row.insert(row.end(), {printable(fitted.declared[i].name), rounded(number->value, error_of(*number)),
                             interval_text(*number)});
      rows.push_back(row);
      row.assign(4, "");
    }
  }
  return rows;
}

std::string fit_table(const fit_declaration& fit, const table_entries& series, bool with_intervals,
                      std::size_t max_series) {
  const table_entries shown(
      series.begin(), std::next(series.begin(), static_cast<std::ptrdiff_t>(std::min(max_series, series.size()))));
  std::map<std::string, std::vector<std::string_view>> users_of;  // each word, and the series that show it
  std::string notes;
  timestamp newest = timestamp::min();
  for (const auto& each : shown) {
    const table_entry& entry = each.second;
    notes += notes_on(each.first, *entry.solve);
    users_of.try_emplace(entry.state);
    entry.fitted->flags.for_each([&](flag raised) { users_of[std::string(name(raised))].push_back(each.first); });
    newest = std::max(newest, entry.solve->as_of);
  }
  std::string text = fmt::format("{}: {}, as of {}\n{}", fit.name, fit.summary, short_time(newest),
                                 fit.headline.empty() ? aligned(long_rows(shown), 5)
                                                      : aligned(wide_rows(fit, shown, with_intervals), 2));
  if (series.size() > max_series) text += fmt::format("and {} more series\n", with_commas(series.size() - max_series));
  return text + notes + explain(users_of);
}

}  // namespace

std::string estimates_as_table(std::span<const latest_state::shared_solve> solves, std::span<const std::string> stale,
                               std::size_t max_lines) {
  std::map<const fit_declaration*, table_entries> fits;  // The addresses are in the order of `all_fits()`.
  for (const auto& solve : solves) {
    const std::string series = printable(solve->series);
    const bool is_stale = std::ranges::count(stale, series) > 0;
    for (const estimate& each : solve->estimates) {
      const std::string_view state = each.verdict != verdict::none ? name(each.verdict) : name(each.status);
      fits[each.fit][series] = {solve.get(), &each, std::string(is_stale ? "STALE" : state)};
    }
  }
  const auto render = [&fits](bool with_intervals, std::size_t max_series) {
    std::string text;
    for (const auto& [fit, series] : fits)
      text.append(text.empty() ? "" : "\n").append(fit_table(*fit, series, with_intervals, max_series));
    return text;
  };
  for (const bool with_intervals : {true, false}) {
    std::string text = render(with_intervals, max_lines);
    if (static_cast<std::size_t>(std::ranges::count(text, '\n')) <= max_lines) return text;
  }
  constexpr std::size_t lines_around_rows = 8;
  return render(false, std::max(max_lines / fits.size(), lines_around_rows + 1) - lines_around_rows);
}

std::string alerts_as_table(const std::vector<alert_row>& rows, std::uint64_t count) {
  if (rows.empty()) return {};
  const std::string which =
      count > rows.size() ? fmt::format(": the last {} of {}", rows.size(), with_commas(count)) : "";
  return fmt::format("\nalerts{}\n{}", which, aligned(rows, SIZE_MAX));
}

std::string as_table(const latest_state& latest) {
  std::vector<latest_state::shared_solve> solves;
  for (const auto& [series, index] : latest.indexes()) solves.push_back(latest.find(index));
  std::vector<alert_row> alerts;
  for (const auto& each : latest.recent_alerts()) {
    alerts.push_back({short_time(each->time), printable(each->series), std::string(each->name()),
                      each->on ? "on" : "off", printable(alert_text(*each))});
  }
  std::ranges::reverse(alerts);
  return estimates_as_table(solves) + alerts_as_table(alerts, latest.alerts_taken());
}

}  // namespace tickfit
