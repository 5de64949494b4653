#include "adapters/output/score_text.hpp"

#include "adapters/output/output_file.hpp"
#include "adapters/output/text_grid.hpp"
#include "adapters/text/json_writer.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/format.h>
#include <ranges>

namespace tickfit {
namespace {

constexpr auto columns = std::to_array<std::pair<std::string_view, parameter score_row::*>>({
    {"pinball", &score_row::pinball},
    {"volatility", &score_row::volatility},
    {"reversion", &score_row::reversion},
    {"reversion_slope", &score_row::reversion_slope},
});

std::string tail_shares(const by_level& below, std::size_t place) {
  return fmt::format("{:.1f} {:.1f}", 100 * below[place], 100 * (1 - below[below.size() - 1 - place]));
}

std::vector<std::string> table_row(const score_row& row, const variant& of) {
  std::vector<std::string> cells{row.overall ? std::to_string(row.rank) : "-", of.label(), with_commas(row.forecasts),
                                 row.overall ? fmt::format("{:.3f}", *row.overall) : "-"};
  for (const auto& [name, member] : columns) {
    const parameter& number = row.*member;
    cells.push_back(number ? fmt::format("{:.3f}", number->value) : "-");
  }
  for (const std::size_t place : {0U, 1U}) cells.push_back(row.below ? tail_shares(*row.below, place) : "-");
  return cells;
}

std::vector<std::string> interval_row(const score_row& row) {
  std::vector<std::string> cells{"", "  95%", "", ""};
  for (const auto& [name, member] : columns) {
    const parameter& number = row.*member;
    cells.push_back(number ? fmt::format("{:.2f}..{:.2f}", number->low.value_or(0), number->high.value_or(0)) : "");
  }
  return cells;
}

std::string fits_in(role wanted) {
  std::vector<std::string_view> names;
  for (const fit_declaration& fit : all_fits()) {
    if (fit.has(wanted)) names.push_back(fit.name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

void write_row(json_writer& json, const score_row& row, const variant& of) {
  json.member("rank", row.rank);
  json.member("settings", of.label());
  json.member("forecasts", row.forecasts);
  json.member("overall", row.overall);
  for (const auto& [name, member] : columns) {
    const parameter& number = row.*member;
    if (!number) continue;
    json.key(name).decimal(number->value);
    json.key(fmt::format("{}_low", name)).decimal(number->low.value_or(0));
    json.key(fmt::format("{}_high", name)).decimal(number->high.value_or(0));
  }
  if (!row.below) return;
  const by_level& below = *row.below;
  json.key("calibration").array(std::views::iota(std::size_t{0}, below.size()), [&](std::size_t i) {
    json.object([&] {
      json.key("level").decimal(scored_levels[i]);
      json.key("share").decimal(below[i]);
      json.key("baseline").decimal(row.baseline_below[i]);
    });
  });
}

}  // namespace

std::string ranked_scores::as_table() const {
  const score_row& best = rows.front();
  if (!best.overall) {
    return fmt::format("scores: none, since too few forecasts came due. They need the fit {} or {}, and in a sweep "
                       "begin when the longest window is full\n",
                       fits_in(role::verdict), fits_in(role::forecast));
  }
  std::vector<std::vector<std::string>> grid{
      {"rank", "", "forecasts", "overall", "pinball", "volatility", "reversion", "realised over", "% beyond",
       "% beyond"},
      {"", "", "", "", "loss", "loss", "loss", "predicted", "q01 q99", "q05 q95"}};
  for (const score_row& row : rows) grid.insert(grid.end(), {table_row(row, variants[row.variant]), interval_row(row)});
  grid.push_back({"", "baseline", "", "1.000", "1", "1", "1", "-"});
  for (const std::size_t place : {0U, 1U})
    grid.back().push_back(best.below ? tail_shares(best.baseline_below, place) : "-");
  return "scores, out of sample\n" + aligned(grid, 2) +
         "  Losses are ratios to those of a Gaussian random walk with the last 250 steps' variance: below 1 is "
         "better.\n";
}

std::string ranked_scores::as_csv() const {
  std::string out = "rank";
  for (const auto& [key, value] : variants.front().tags) out += ",sweep_" + key;
  out += ",forecasts,overall";
  for (const auto& [name, member] : columns) out += fmt::format(",{0},{0}_low,{0}_high", name);
  for (const double level : scored_levels)
    out += fmt::format(",below_q{0:02.0f},baseline_below_q{0:02.0f}", 100 * level);
  for (const score_row& row : rows) {
    out += fmt::format("\n{}", row.rank);
    for (const auto& [key, value] : variants[row.variant].tags) append_csv_text(out += ',', value);
    out += fmt::format(",{}", row.forecasts);
    append_csv_cell(out, row.overall);
    for (const auto& [name, member] : columns) {
      const parameter& number = row.*member;
      append_csv_cell(out, number ? std::optional{number->value} : std::nullopt);
      for (const auto end : {&quantity::low, &quantity::high}) append_csv_cell(out, number.value_or(quantity{}).*end);
    }
    for (std::size_t i = 0; i < scored_levels.size(); ++i) {
      for (const double share : {row.below.value_or(by_level{})[i], row.baseline_below[i]})
        append_csv_cell(out, row.below ? std::optional{share} : std::nullopt);
    }
  }
  return out + '\n';
}

std::string ranked_scores::as_json() const {
  std::string out;
  json_writer json(out);
  json.object([&] {
    json.key("rows").array(
        rows, [&](const score_row& row) { json.object([&] { write_row(json, row, variants[row.variant]); }); });
  });
  return out + '\n';
}

}  // namespace tickfit
