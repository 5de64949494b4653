#include "adapters/output/detail_table.hpp"

#include "adapters/output/reasons.hpp"
#include "adapters/output/text_grid.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace tickfit {
namespace {

constexpr std::ptrdiff_t count_column = 2;

/// One series in a fit's table.
struct table_entry : listed_estimate {
  const listed_series* series = nullptr;
};

/// It stands once, under the fit of reversion if there is one.
std::string hedge_note(const table_entry& entry) {
  const listed_estimate reversion = entry.series->in_role(role::half_life);
  if (reversion && reversion.fitted != entry.fitted) return "";
  const solve_result& solve = *entry.solve;
  std::vector<std::string> parts;
  parts.reserve(solve.hedge.legs.size());
  for (std::size_t i = 0; i < solve.hedge.legs.size(); ++i) {
    const std::string margin = solve.hedge.margins.empty() ? "" : fmt::format(" (± {:.2g})", solve.hedge.margins[i]);
    parts.push_back(fmt::format("{:.4g} {}{}", solve.hedge.ratios[i] + 0.0, printable(solve.hedge.legs[i]), margin));
  }
  return parts.empty() ? "" : fmt::format("  {} is hedged with {}\n", entry.series->name, fmt::join(parts, ", "));
}

std::string legs_note(const std::string& series, const solve_result& solve) {
  std::vector<std::string> parts;
  parts.reserve(solve.legs.size());
  for (const std::string& leg : solve.legs) parts.push_back(fmt::format("{} is {}", parts.size() + 1, printable(leg)));
  return parts.empty() ? "" : fmt::format("  in {}, {}\n", series, fmt::join(parts, ", "));
}

std::string mark_note(const table_entry& entry) {
  const mark* const present = entry.series->marked;
  if (present == nullptr || entry.fitted->fit->z_of == nullptr) return "";
  const std::string z = present->z ? fmt::format(", where z is {:.2f}", *present->z) : "";
  return fmt::format("  {} is marked at {:.6g}{}, {}\n", entry.series->name, present->last, z,
                     as_of_text(present->time));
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

/// The series that each word is said of, by the word and what it means for them.
using word_users = std::map<std::pair<std::string, std::string>, std::vector<std::string_view>>;

/// A line for each meaning in use, with the series that it is said of.
std::string explain(const word_users& users_of) {
  constexpr std::size_t most_named = 4;
  std::string text;
  for (const auto& [said, names] : users_of) {
    const auto& [word, meaning] = said;
    // A state that a flag accounts for needs no line of its own.
    const auto is_flag_with_it = [&reason = meaning](const auto& other) {
      return !other.second.empty() && other.first.second == reason;
    };
    if (meaning.empty() || (names.empty() && std::ranges::any_of(users_of, is_flag_with_it))) continue;
    const std::string which = names.size() > most_named ? fmt::format(" ({} series)", names.size())
                                                        : fmt::format(" ({})", fmt::join(names, ", "));
    text += fmt::format("  {}{}: {}\n", word, names.empty() ? "" : which, meaning);
  }
  return text;
}

/// Those of the headline's parameters that any of the series has. With no headline, they are the first few.
std::vector<const parameter_declaration*> headline_of(const fit_declaration& fit,
                                                      std::span<const table_entry> entries) {
  constexpr std::size_t first_few = 4;
  std::vector<const parameter_declaration*> columns;
  for (const std::string_view column : fit.headline) {
    for (const table_entry& entry : entries) {
      const auto found = std::ranges::find(entry.fitted->declared, column, &parameter_declaration::name);
      if (found == entry.fitted->declared.end()) continue;
      columns.push_back(&*found);
      break;
    }
  }
  if (!fit.headline.empty()) return columns;
  const auto count = [](const table_entry& entry) { return entry.fitted->declared.size(); };
  for (const parameter_declaration& each : std::ranges::max(entries, {}, count).fitted->declared) {
    if (columns.size() < first_few) columns.push_back(&each);
  }
  return columns;
}

/// A column for each headline parameter.
text_rows wide_rows(const fit_declaration& fit, std::span<const table_entry> entries, bool with_intervals) {
  const std::vector<const parameter_declaration*> columns = headline_of(fit, entries);
  const std::string_view first_unit = entries.front().solve->unit;
  const bool one_unit = std::ranges::all_of(entries, [&](const auto& each) { return each.solve->unit == first_unit; });
  text_rows rows{{"series", "state", "n"}, {"", "", ""}};
  for (const parameter_declaration* const column : columns) {
    rows[0].push_back(printable(column->name));
    rows[1].push_back(unit_text(column->unit, one_unit ? printable(first_unit) : "T"));
  }
  for (const table_entry& entry : entries) {
    const std::string& name = entry.series->name;
    std::vector<std::string> values{one_unit ? name : fmt::format("{} (T = {})", name, printable(entry.solve->unit)),
                                    entry.series->state(*entry.fitted), with_commas(entry.fitted->n)};
    std::vector<std::string> intervals{"", "  95%", ""};
    for (const parameter_declaration* const column : columns) {
      auto [value, interval] = parameter_text(entry, column->name);
      values.push_back(std::move(value));
      intervals.push_back(std::move(interval));
    }
    rows.push_back(values);
    if (with_intervals && has_parameters(*entry.fitted)) rows.push_back(intervals);
  }
  return rows;
}

/// A row for each parameter.
text_rows long_rows(std::span<const table_entry> entries) {
  text_rows rows{{"series", "state", "n", "time in", "parameter", "value", "95%"}};
  for (const table_entry& entry : entries) {
    const estimate& fitted = *entry.fitted;
    std::vector<std::string> row{entry.series->name, entry.series->state(fitted), with_commas(fitted.n),
                                 printable(entry.solve->unit)};
    if (!has_parameters(fitted)) rows.push_back(row);
    for (const parameter_declaration& each : fitted.declared) {
      if (!fitted[each.name]) continue;
      const auto [value, interval] = parameter_text(entry, each.name);
      row.insert(row.end(), {printable(each.name), value, interval});
      rows.push_back(row);
      row.assign(4, "");
    }
  }
  return rows;
}

}  // namespace

std::string detail_table(const fit_declaration& fit, std::span<const listed_series> series, table_detail detail,
                         std::size_t most_series, std::size_t width) {
  std::vector<table_entry> entries;
  for (const listed_series& each : series) {
    if (const listed_estimate found = each.of_fit(fit)) entries.push_back({found, &each});
  }
  const std::size_t left_out = entries.size() - std::min(most_series, entries.size());
  entries.resize(entries.size() - left_out);

  word_users users_of;
  std::string notes;
  timestamp newest = timestamp::min();
  for (const table_entry& entry : entries) {
    const std::string& shown = entry.series->name;
    if (detail != table_detail::one_line)
      notes += hedge_note(entry) + legs_note(shown, *entry.solve) + mark_note(entry);
    const auto said = [&entry](std::string_view word) {
      return std::pair{std::string(word), meaning_of(word, *entry.solve, *entry.fitted)};
    };
    users_of.try_emplace(said(entry.series->state(*entry.fitted)));
    entry.fitted->flags.for_each([&](flag raised) { users_of[said(name(raised))].push_back(shown); });
    newest = std::max(newest, entry.solve->as_of);
  }

  std::string text = wrapped(fmt::format("{}: {}, {}\n", fit.name, fit.summary, as_of_text(newest)), width);
  if (detail == table_detail::one_line) {
    text_rows rows = wide_rows(fit, entries, false);
    for (auto& row : rows) row.erase(row.begin() + count_column);
    text += folded(rows, 2, SIZE_MAX);
  } else if (fit.headline.empty()) {
    text += aligned(long_rows(entries), 5);
  } else {
    text += folded(wide_rows(fit, entries, detail == table_detail::intervals), 2, width);
  }
  if (left_out > 0) text += fmt::format("and {} more series\n", with_commas(left_out));
  return text + wrapped(notes + explain(users_of), width);
}

}  // namespace tickfit
