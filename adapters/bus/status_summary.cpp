#include "adapters/bus/status_summary.hpp"

#include "adapters/text/strings.hpp"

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
  std::vector<std::string> states;
  for (const simdjson::dom::element feed : feeds) {
    states.push_back(text_of(feed["state"]));
    if (states.back() == "stale") summary.warnings.push_back("STALE feed: " + text_of(feed["endpoint"]));
  }
  summary.totals = fmt::format("{} ticks, {} series, {} {}", value_or_empty<std::uint64_t>(status["ticks"]),
                               value_or_empty<std::uint64_t>(status["series"]), states.size() == 1 ? "feed" : "feeds",
                               fmt::join(states, ", "));
  if (simdjson::dom::array symbols; status["stale_symbols"].get(symbols) == simdjson::SUCCESS) {
    for (const field symbol : symbols) summary.stale_symbols.push_back(text_of(symbol));
  }
  if (const auto count = value_or_empty<std::uint64_t>(status["stale"]); count > 0)
    summary.warnings.push_back(stale_warning(summary.stale_symbols, count, first));
  if (value_or_empty<bool>(status["shedding"])) summary.warnings.emplace_back("OVERLOADED: solves are being skipped");
  if (text_of(status["journal"]["state"]) == "failing") summary.warnings.emplace_back("THE JOURNAL CANNOT BE WRITTEN");
  return summary;
}

}  // namespace tickfit
