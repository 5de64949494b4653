#include "adapters/output/estimate_table.hpp"

#include "adapters/output/glossary.hpp"
#include "adapters/output/text_grid.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/fits/fit.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <simdjson.h>
#include <utility>

namespace tickfit {
namespace {

std::string text_at(simdjson::dom::element object, std::string_view key) {
  std::string_view text;
  return object[key].get(text) == simdjson::SUCCESS ? printable(text) : "";
}

std::optional<double> number_at(simdjson::dom::element object, std::string_view key) {
  double number = 0;
  return object[key].get(number) == simdjson::SUCCESS ? std::optional{number} : std::nullopt;
}

std::string hedge_text(simdjson::dom::element estimate) {
  std::string text;
  simdjson::dom::object ratios;
  if (estimate["hedge"]["ratios"].get(ratios) != simdjson::SUCCESS) return text;
  for (const auto& [leg, ratio] : ratios) {
    if (double value = 0; ratio.get(value) == simdjson::SUCCESS)
      text += fmt::format("{}{:.4g} {}", text.empty() ? "" : ", ", value, printable(leg));
  }
  return text;
}

std::string legs_text(simdjson::dom::element estimate) {
  std::string text;
  simdjson::dom::array legs;
  if (estimate["legs"].get(legs) != simdjson::SUCCESS) return text;
  std::size_t number = 0;
  for (const simdjson::dom::element leg : legs) {
    if (std::string_view name; leg.get(name) == simdjson::SUCCESS)
      text += fmt::format("{}{} is {}", text.empty() ? "" : ", ", ++number, printable(name));
  }
  return text;
}

/// A declared unit with the series' own left out: "X/√T" in seconds is "/√s".
std::string unit_text(std::string_view declared, const std::string& time_unit) {
  std::string text;
  for (const std::string_view own : {"√X", "X²", "X", "1"}) consume(declared, own);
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

}  // namespace

bool estimate_table::update(std::string_view payload) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  simdjson::dom::object parameters;
  simdjson::dom::array flags;
  if (parser.parse(payload.data(), payload.size()).get(root) != simdjson::SUCCESS ||
      root["params"].get(parameters) != simdjson::SUCCESS || root["flags"].get(flags) != simdjson::SUCCESS ||
      find_fit(text_at(root, "fit")) == nullptr) {
    return false;
  }
  entry latest{text_at(root, "verdict"),
               text_at(root, "unit"),
               short_time(text_at(root, "as_of")),
               0,
               {},
               hedge_text(root),
               legs_text(root),
               {}};
  if (latest.state.empty()) latest.state = text_at(root, "status");
  if (root["n"].get(latest.n) != simdjson::SUCCESS) return false;
  for (const simdjson::dom::element each : flags) {
    if (std::string_view word; each.get(word) == simdjson::SUCCESS && word != name(flag::closing))
      latest.flags.push_back(printable(word));
  }
  for (const auto& [key, value] : parameters) {
    latest.parameters.emplace_back(printable(key),
                                   quantity{number_at(value, "value").value_or(0), number_at(value, "se"),
                                            number_at(value, "low"), number_at(value, "high")});
  }
  fits_[text_at(root, "fit")][text_at(root, "series")] = std::move(latest);
  return true;
}

std::string estimate_table::render(std::size_t max_lines) const {
  constexpr std::size_t lines_around_rows = 8;
  for (const bool with_intervals : {true, false}) {
    std::string text = render(with_intervals, max_lines);
    if (static_cast<std::size_t>(std::ranges::count(text, '\n')) <= max_lines) return text;
  }
  return render(false, std::max(max_lines / fits_.size(), lines_around_rows + 1) - lines_around_rows);
}

std::string estimate_table::render(bool with_intervals, std::size_t max_series) const {
  std::string text;
  for (const fit_declaration& fit : all_fits()) {
    const auto found = fits_.find(fit.name);
    if (found != fits_.end())
      text.append(text.empty() ? "" : "\n").append(render_fit(fit.name, found->second, with_intervals, max_series));
  }
  return text;
}

estimate_table::grid estimate_table::wide_rows(const fit_declaration& fit, const entries& series, bool with_intervals) {
  const fit_options no_options;
  const std::vector<parameter_declaration> declared = fit.parameters({{}, no_options});
  const std::string& first_unit = series.begin()->second.unit;
  const bool one_unit = std::ranges::all_of(series, [&](const auto& each) { return each.second.unit == first_unit; });
  grid rows{{"series", "state", "n"}, {"", "", ""}};
  for (const std::string_view column : fit.headline) {
    rows[0].emplace_back(column);
    rows[1].push_back(unit_text(std::ranges::find(declared, column, &parameter_declaration::name)->unit,
                                one_unit ? first_unit : "T"));
  }
  if (std::ranges::all_of(rows[1], &std::string::empty)) rows.pop_back();
  for (const auto& [name, latest] : series) {
    std::vector<std::string> values{one_unit ? name : fmt::format("{} (T = {})", name, latest.unit), latest.state,
                                    with_commas(latest.n)};
    std::vector<std::string> intervals{"", "  95%", ""};
    for (const std::string_view column : fit.headline) {
      const auto found = std::ranges::find(latest.parameters, column, &std::pair<std::string, quantity>::first);
      values.push_back(found == latest.parameters.end() ? "-" : rounded(found->second.value, error_of(found->second)));
      intervals.push_back(found == latest.parameters.end() ? "" : interval_text(found->second));
    }
    rows.push_back(values);
    if (with_intervals && !latest.parameters.empty()) rows.push_back(intervals);
  }
  return rows;
}

estimate_table::grid estimate_table::long_rows(const entries& series) {
  grid rows{{"series", "state", "n", "time in", "parameter", "value", "95%"}};
  for (const auto& [name, latest] : series) {
    std::vector<std::string> row{name, latest.state, with_commas(latest.n), latest.unit};
    if (latest.parameters.empty()) rows.push_back(row);
    for (const auto& [key, number] : latest.parameters) {
      row.insert(row.end(), {key, rounded(number.value, error_of(number)), interval_text(number)});
      rows.push_back(std::exchange(row, std::vector<std::string>(4)));
    }
  }
  return rows;
}

std::string estimate_table::render_fit(std::string_view fit_name, const entries& series, bool with_intervals,
                                       std::size_t max_series) const {
  const fit_declaration& fit = *find_fit(fit_name);
  entries shown(series.begin(),
                std::next(series.begin(), static_cast<std::ptrdiff_t>(std::min(max_series, series.size()))));
  std::map<std::string, std::vector<std::string_view>> users_of;  // each word, and the series that show it
  std::string notes;
  std::string_view newest;
  for (auto& [name, latest] : shown) {
    if (std::ranges::count(stale_, name) > 0) latest.state = "STALE";
    if (!latest.hedge.empty()) notes += fmt::format("  {} is hedged with {}\n", name, latest.hedge);
    if (!latest.legs.empty()) notes += fmt::format("  in {}, {}\n", name, latest.legs);
    users_of.try_emplace(latest.state);
    for (const std::string& word : latest.flags) users_of[word].push_back(name);
    newest = std::max<std::string_view>(newest, latest.as_of);
  }
  std::string text = fmt::format("{}: {}, as of {}\n{}", fit.name, fit.summary, newest,
                                 fit.headline.empty() ? aligned(long_rows(shown), 5)
                                                      : aligned(wide_rows(fit, shown, with_intervals), 2));
  if (series.size() > max_series) text += fmt::format("and {} more series\n", with_commas(series.size() - max_series));
  return text + notes + explain(users_of);
}

}  // namespace tickfit
