#include "adapters/pages/pair_report.hpp"

#include "adapters/output/file_endings.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/pages/page_json.hpp"
#include "adapters/pages/report_facts.hpp"
#include "adapters/pages/single_page.hpp"
#include "adapters/pairs/pair_text.hpp"
#include "adapters/settings/keys.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/core.h>

namespace tickfit {
namespace {

constexpr std::size_t most_listed_pairs = 1000;
constexpr std::size_t most_drawn_pairs = 20;
constexpr std::size_t most_spread_points = 1200;

/// The places of the first and last value, and of the least and greatest of each of a few equal stretches.
std::vector<std::size_t> places_of_extremes(std::span<const double> values) {
  const std::size_t stretch = values.size() <= most_spread_points ? 1 : 2 * values.size() / most_spread_points + 1;
  std::vector<std::size_t> places{0, values.size() - 1};
  for (std::size_t first = 0; first < values.size(); first += stretch) {
    const auto [least, greatest] =
        std::ranges::minmax_element(values.subspan(first, std::min(stretch, values.size() - first)));
    places.push_back(static_cast<std::size_t>(least - values.begin()));
    places.push_back(static_cast<std::size_t>(greatest - values.begin()));
  }
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  return places;
}

/// Over the rows that the pair was tested on, with the levels that a walk forward would trade it at next.
void write_spread(json_writer& json, const pair_search& search, const scanned_pair& pair) {
  const universe& prices = search.sampled.prices;
  const std::size_t end = search.window.end;
  std::vector<double> spread;
  std::vector<double> times;
  for (std::size_t row = search.window.first; row < end; ++row) {
    spread.push_back(prices.columns[pair.legs.a].values[row] - pair.hedge * prices.columns[pair.legs.b].values[row]);
    times.push_back(milliseconds_of(search.sampled.times[row]));
    if (!std::isnan(spread.back())) continue;
    spread.clear();
    times.clear();
  }
  const std::vector<std::size_t> places = places_of_extremes(spread);
  std::vector<double> drawn(places.size());
  std::ranges::transform(places, drawn.begin(), [&](std::size_t place) { return spread[place]; });
  json.member("samples", spread.size());
  json.key("time").array(places, [&](std::size_t place) { json.value(times[place]); });
  write_drawn(json.key("values"), drawn);
  const followed_pair levels = follow_pair(prices, pair, {end, end}, search.plan.terms);
  json.member("entry_low", levels.entry_low);
  json.member("entry_high", levels.entry_high);
}

void write_listed_pair(json_writer& json, const pair_search& search, std::size_t place) {
  const scanned_pair& pair = search.ranked[place];
  json.member("a", search.sampled.names[pair.legs.a]);
  json.member("b", search.sampled.names[pair.legs.b]);
  json.member("passes", place < search.passed);
  json.member("verdict", name(pair.verdict));
  json.member("hedge", pair.hedge);
  json.member("p_value", pair.p_value);
  json.member("q_value", pair.q_value);
  json.member("half_life", pair.half_life.value_or(NAN) * search.sampling.step_length());
  json.member("z", pair.z());
  json.member("mean", pair.mean);
  json.member("n", pair.n);
  if (place < most_drawn_pairs) json.key("spread").object([&] { write_spread(json, search, pair); });
}

std::vector<std::string> pairs_left_out(const pair_search& search, std::size_t listed) {
  std::vector<std::string> lines;
  if (listed < search.tested) {
    lines.push_back(fmt::format("The table has the best {} of the {}; {}.", with_commas(listed),
                                counted(search.tested, "pair"),
                                listed < search.ranked.size() ? "--output writes more" : "--top lists more"));
  }
  if (listed > most_drawn_pairs) lines.push_back(fmt::format("Only the best {} have a chart.", most_drawn_pairs));
  return lines;
}

void write_search(json_writer& json, const pair_search& search) {
  const std::span<const std::string> description = search.description;
  report_facts facts{
      "pairs", &search.given, search.paths, {description.begin(), description.end() - 1}, {description.back()}};
  std::ranges::copy(search.sampled.notes, std::back_inserter(facts.input));
  write_preamble(json);
  facts.write(json);
  json.key("clock").object([&] { write_clock(json, search.sampling, search.sampled.times.back()); });
  json.member("unit", search.sampling.time_unit());
  json.member("logarithms", search.plan.terms.logarithms);
  json.member("cost", printable(search.given.value(keys().pairs.cost).value));
  json.key("scan").values(scan_conclusions(search));
  const std::size_t listed = std::min(search.ranked.size(), most_listed_pairs);
  json.key("pairs").array([&] {
    for (std::size_t place = 0; place < listed; ++place) json.object([&] { write_listed_pair(json, search, place); });
  });
  json.key("left_out").values(pairs_left_out(search, listed));
  if (!search.walk) return;
  const text_rows table = search.walk->pairs.empty() ? text_rows{} : walk_rows(*search.walk);
  json.key("walk").object([&] {
    json.key("conclusions").values(conclusions(search));
    json.key("table").array(table, [&](const auto& row) { json.values(row); });
  });
}

}  // namespace

void write_pair_report(const pair_search& search) {
  const setting* const path = search.given.find(keys().report);
  if (path == nullptr) return;
  require_text_ending(*path);
  std::string data;
  json_writer json(data);
  json.object([&] { write_search(json, search); });
  output_file file(path->value);
  file.buffer() = single_page("pair_report.js", data);
  file.commit();
}

}  // namespace tickfit
