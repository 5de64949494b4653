#include "adapters/bus/message_reader.hpp"

#include "adapters/output/text_grid.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_reader.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <simdjson.h>

namespace tickfit {
namespace {

using field = simdjson::simdjson_result<simdjson::dom::element>;

template <class Value> Value value_or_empty(const field& from) {
  Value value{};
  return from.get(value) == simdjson::SUCCESS ? value : Value{};
}

std::string text_of(const field& from) {
  return printable(value_or_empty<std::string_view>(from));
}

std::optional<double> number_of(const field& from) {
  double number = 0;
  return from.get(number) == simdjson::SUCCESS ? std::optional{number} : std::nullopt;
}

timestamp time_of(const field& from) {
  time_reader::history past;
  timestamp time;
  return time_reader({}).read({}, value_or_empty<std::string_view>(from), past, time) ? time : timestamp{};
}

/// The enumerator up to `last` that has this name.
template <class Enum> std::optional<Enum> named(const field& from, Enum last) {
  for (unsigned i = 0; i <= static_cast<unsigned>(last); ++i) {
    if (name(static_cast<Enum>(i)) == value_or_empty<std::string_view>(from)) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

flag_set flags_of(simdjson::dom::array words) {
  flag_set flags;
  for (const field word : words) {
    if (const auto raised = named(word, static_cast<flag>(flag_count - 1))) flags.set(*raised);
  }
  return flags;
}

/// Messages carry no units, so they come from the fit's declaration. A fit with no headline has parameters that depend
/// on the daemon's settings, and gives none.
std::string_view declared_unit(const fit_declaration& fit, std::string_view parameter_name) {
  static const auto declared = [] {
    std::map<const fit_declaration*, std::vector<parameter_declaration>> by_fit;
    for (const fit_declaration& each : all_fits()) {
      fit_options options;  // Some parameters are declared only if an option has a value.
      for (const option_declaration& option : each.options) {
        const std::string key = fmt::format("{}.{}", each.name, option.name);
        if (!option.text_form.empty()) options[key] = "1";
        if (std::ranges::count(option.words, "on") > 0) options[key] = "on";
      }
      std::vector<parameter_declaration>& parameters = by_fit[&each];
      if (!each.headline.empty()) parameters = each.parameters({.window = {}, .options = options});
    }
    return by_fit;
  }();
  const std::vector<parameter_declaration>& parameters = declared.at(&fit);
  const auto found = std::ranges::find(parameters, parameter_name, &parameter_declaration::name);
  return found == parameters.end() ? "" : found->unit;
}

/// What a record of a received estimate points into.
struct received_series : series_info {
  std::string unit;
  std::vector<std::string> legs;
  std::vector<std::string> hedge_legs;
};

std::string stale_warning(std::vector<std::string> names, std::uint64_t count, std::span<const std::string> first) {
  constexpr std::size_t most_named = 10;
  std::ranges::stable_partition(names,
                                [first](const std::string& name) { return std::ranges::count(first, name) > 0; });
  names.resize(std::min(names.size(), most_named));
  return fmt::format("STALE symbols: {}{}", fmt::join(names, ", "),
                     count > names.size() ? fmt::format(" and {} more", with_commas(count - names.size())) : "");
}

}  // namespace

std::optional<status_summary> summarise_status(std::string_view payload, std::span<const std::string> first) {
  simdjson::dom::parser parser;
  const field status = parser.parse(payload.data(), payload.size());
  simdjson::dom::array feeds;
  if (status["feeds"].get(feeds) != simdjson::SUCCESS) return std::nullopt;
  status_summary summary;
  summary.http_url = text_of(status["http"]);
  summary.uptime_seconds = number_of(status["uptime"]).value_or(0);
  std::vector<std::string> states;
  for (const simdjson::dom::element feed : feeds) {
    states.push_back(text_of(feed["state"]));
    if (states.back() == "stale") summary.warnings.push_back("STALE feed: " + text_of(feed["endpoint"]));
  }
  summary.totals = fmt::format("{} ticks, {} series, {} {}", value_or_empty<std::uint64_t>(status["ticks"]),
                               value_or_empty<std::uint64_t>(status["series"]), states.size() == 1 ? "feed" : "feeds",
                               fmt::join(states, ", "));
  std::vector<std::string> stale_symbols;
  if (simdjson::dom::array symbols; status["stale_symbols"].get(symbols) == simdjson::SUCCESS) {
    for (const field symbol : symbols) stale_symbols.push_back(text_of(symbol));
  }
  if (const auto count = value_or_empty<std::uint64_t>(status["stale"]); count > 0)
    summary.warnings.push_back(stale_warning(std::move(stale_symbols), count, first));
  if (value_or_empty<bool>(status["shedding"])) summary.warnings.emplace_back("OVERLOADED: solves are being skipped");
  if (text_of(status["journal"]["state"]) == "failing") summary.warnings.emplace_back("THE JOURNAL CANNOT BE WRITTEN");
  return summary;
}

latest_state::shared_solve read_estimate(std::string_view payload) {
  simdjson::dom::parser parser;
  const field root = parser.parse(payload.data(), payload.size());
  estimate fitted;
  fitted.fit = find_fit(value_or_empty<std::string_view>(root["fit"]));
  simdjson::dom::object numbers;
  simdjson::dom::array flags;
  if (fitted.fit == nullptr || root["params"].get(numbers) != simdjson::SUCCESS ||
      root["flags"].get(flags) != simdjson::SUCCESS) {
    return nullptr;
  }
  fitted.status = named(root["status"], last_status).value_or(status::warming);
  fitted.verdict = named(root["verdict"], last_verdict).value_or(verdict::none);
  fitted.n = value_or_empty<std::uint64_t>(root["n"]);
  fitted.flags = flags_of(flags);

  const auto series = std::make_shared<received_series>();
  series->name = value_or_empty<std::string_view>(root["series"]);
  series->unit = value_or_empty<std::string_view>(root["unit"]);
  std::vector<parameter_declaration>& declared = series->parameters.emplace_back();
  std::vector<parameter> parameters;
  for (const auto& [key, value] : numbers) {
    declared.push_back({std::string(key), declared_unit(*fitted.fit, key), {}});
    parameters.emplace_back(quantity{number_of(value["value"]).value_or(0), number_of(value["se"]),
                                     number_of(value["low"]), number_of(value["high"])});
  }
  fitted.declared = declared;
  fitted.parameters = parameters;
  if (simdjson::dom::array legs; root["legs"].get(legs) == simdjson::SUCCESS) {
    for (const field leg : legs) series->legs.emplace_back(value_or_empty<std::string_view>(leg));
  }
  std::vector<double> ratios;
  std::vector<double> margins;
  if (simdjson::dom::object hedge; root["hedge"]["ratios"].get(hedge) == simdjson::SUCCESS) {
    for (const auto& [leg, ratio] : hedge) {
      series->hedge_legs.emplace_back(leg);
      ratios.push_back(number_of(simdjson::dom::element(ratio)).value_or(0));
      if (const auto high = number_of(root["hedge"]["high"][leg])) margins.push_back(*high - ratios.back());
    }
  }
  if (margins.size() != ratios.size()) margins.clear();

  solve_result solve;
  solve.series = series->name;
  solve.time = time_of(root["time"]);
  solve.as_of = time_of(root["as_of"]);
  solve.unit = series->unit;
  solve.estimates = {&fitted, 1};
  solve.hedge = {series->hedge_legs, ratios, margins};
  solve.last = number_of(root["last"]);
  solve.legs = series->legs;
  solve.info = series.get();
  return std::make_shared<const solve_record>(solve, false);
}

std::optional<std::pair<std::string, mark>> read_mark(std::string_view payload) {
  simdjson::dom::parser parser;
  const field root = parser.parse(payload.data(), payload.size());
  const std::optional<double> last = number_of(root["last"]);
  simdjson::dom::array flags;
  if (!last || root["flags"].get(flags) != simdjson::SUCCESS) return std::nullopt;
  const mark present{.series = {},
                     .time = time_of(root["time"]),
                     .last = *last,
                     .z = number_of(root["z"]),
                     .as_of = time_of(root["as_of"]),
                     .seq = value_or_empty<std::uint64_t>(root["seq"]),
                     .flags = flags_of(flags)};
  return std::pair{text_of(root["series"]), present};
}

std::optional<alert_row> read_alert(std::string_view payload) {
  simdjson::dom::parser parser;
  const field root = parser.parse(payload.data(), payload.size());
  if (!root["text"].is_string()) return std::nullopt;
  return alert_row{time_of(root["time"]), text_of(root["series"]), text_of(root["kind"]),
                   text_of(root["state"]) == "on", text_of(root["text"])};
}

}  // namespace tickfit
