#include "adapters/output/score_text.hpp"

#include "adapters/output/output_file.hpp"
#include "adapters/output/text_grid.hpp"
#include "adapters/text/json_writer.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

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

std::string value_text(const parameter& number) {
  return number ? fmt::format("{:.3f}", number->value) : "-";
}

std::string interval_text(const parameter& number, int decimals) {
  if (!number || !number->low || !number->high) return "";
  return fmt::format("{0:.{2}f}..{1:.{2}f}", *number->low, *number->high, decimals);
}

std::optional<double> value_or_none(const parameter& number) {
  return number ? std::optional{number->value} : std::nullopt;
}

void append_csv_interval(std::string& out, const parameter& number) {
  for (const auto end : {&quantity::low, &quantity::high}) append_csv_cell(out, number.value_or(quantity{}).*end);
}

std::optional<double> horizon_steps(const score_row& row) {
  return row.horizon ? std::optional{static_cast<double>(row.horizon->steps)} : std::nullopt;
}

/// Empty without a clock, and for sessions.
std::optional<duration> horizon_length(const score_row& row) {
  if (!row.horizon || row.horizon->step == duration::zero() || row.horizon->step == session_step) return std::nullopt;
  return row.horizon->step * static_cast<duration::rep>(row.horizon->steps);
}

std::optional<double> horizon_seconds(const score_row& row) {
  const std::optional<duration> length = horizon_length(row);
  return length ? std::optional{std::chrono::duration<double>(*length).count()} : std::nullopt;
}

/// Such as "64s" or "10 sessions"; empty if the row has no one horizon.
std::string horizon_text(const score_row& row) {
  if (const std::optional<duration> length = horizon_length(row)) return format_duration(*length);
  return row.horizon ? counted(row.horizon->steps, row.horizon->step == session_step ? "session" : "sample") : "";
}

/// Sentences that say what was compared.
std::vector<std::string> terms_of(std::span<const score_row> rows) {
  std::vector<std::string> horizons;
  for (const score_row& row : rows) {
    std::string text = horizon_text(row);
    if (!text.empty() && std::ranges::count(horizons, text) == 0) horizons.push_back(std::move(text));
  }
  std::vector<std::string> terms;
  if (!horizons.empty()) {
    terms.push_back(fmt::format("The horizon of volatility and reversion is {}.", fmt::join(horizons, " or ")));
  } else if (rows.front().volatility || rows.front().reversion) {
    terms.emplace_back("The horizon of volatility and reversion differs by series.");
  }
  if (!rows.front().overall) {
    terms.emplace_back("The rows are not ranked, since they have no loss in common at one horizon.");
  } else if (rows.size() > 1) {
    terms.push_back(fmt::format("Overall is of the losses that all rows share at one horizon: {}.",
                                fmt::join(rows.front().losses, ", ")));
    terms.emplace_back("A row is clearly worse than the best if its interval for behind is above 0.");
  }
  return terms;
}

void write_score(json_writer& json, std::string_view name, const parameter& number) {
  if (!number) return;
  json.key(name).decimal(number->value);
  if (number->low) json.key(fmt::format("{}_low", name)).decimal(*number->low);
  if (number->high) json.key(fmt::format("{}_high", name)).decimal(*number->high);
}

std::string tail_shares(const by_level& below, std::size_t place) {
  return fmt::format("{:.1f} {:.1f}", 100 * below[place], 100 * (1 - below[below.size() - 1 - place]));
}

std::vector<std::string> table_row(const score_row& row, const variant& of) {
  std::vector<std::string> cells{row.overall ? std::to_string(row.rank) : "-", of.label(), with_commas(row.forecasts),
                                 value_text(row.overall), value_text(row.behind)};
  for (const auto& [name, member] : columns) cells.push_back(value_text(row.*member));
  for (const std::size_t place : {0U, 1U}) cells.push_back(row.below ? tail_shares(*row.below, place) : "-");
  return cells;
}

std::vector<std::string> interval_row(const score_row& row) {
  std::vector<std::string> cells{"", "  95%", "", interval_text(row.overall, 2), interval_text(row.behind, 3)};
  for (const auto& [name, member] : columns) cells.push_back(interval_text(row.*member, 2));
  return cells;
}

bool has_no_loss(const score_row& row) {
  return !row.pinball && !row.volatility && !row.reversion;
}

std::string fits_in(role wanted) {
  std::vector<std::string_view> names;
  for (const fit_declaration& fit : all_fits()) {
    if (fit.has(wanted)) names.push_back(fit.name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

/// It follows "none, since". Empty if there are scores.
std::string why_no_scores(const ranked_scores& scores) {
  if (!std::ranges::all_of(scores.rows, has_no_loss)) return {};
  const auto is_scored = [](const std::string& name) {
    const fit_declaration* const fit = find_fit(name);
    return fit->has(role::verdict) || fit->has(role::risk) || fit->has(role::forecast);
  };
  const auto has_scored_fit = [&](const series_settings& series) {
    return std::ranges::any_of(series.fits, is_scored);
  };
  const auto may_score = [&](const variant& each) {
    const engine_settings& settings = each.settings;
    return has_scored_fit(settings.defaults) ||
           std::ranges::any_of(settings.rules, has_scored_fit, &symbol_rule::settings) ||
           std::ranges::any_of(settings.composites, has_scored_fit, &composite_settings::settings);
  };
  if (std::ranges::none_of(scores.variants, may_score)) {
    return fmt::format("no fit forecasts. They need the fit {}, {} or {}", fits_in(role::verdict), fits_in(role::risk),
                       fits_in(role::forecast));
  }
  if (!scores.known_fault.empty()) return scores.known_fault;
  return "too few forecasts came due. They begin when the longest window is full, and groups have none";
}

/// Calls `visit(fit, part of the day, count)` for each band.
template <class Visit> void for_each_band(const score_row& row, Visit visit) {
  for (std::size_t band = 0; band < banded_roles.size(); ++band) {
    for (std::size_t part = 0; part < day_part_names.size(); ++part)
      visit(fits_in(banded_roles[band]), day_part_names[part], row.bands[band][part]);
  }
}

std::string breaches_table(const score_row& row, bool is_best_of_many) {
  std::vector<std::vector<std::string>> lines{{"", "opening hour", "middle", "closing hour", "overnight"}};
  for (std::size_t band = 0; band < banded_roles.size(); ++band) {
    if (std::ranges::none_of(row.bands[band], &breach_count::forecasts)) continue;
    lines.push_back({fits_in(banded_roles[band])});
    for (const breach_count& count : row.bands[band]) {
      const std::optional<double> share = count.share();
      lines.back().push_back(share ? fmt::format("{:.1f}% of {}", 100 * *share, with_commas(count.forecasts)) : "-");
    }
  }
  if (lines.size() == 1) return {};
  return fmt::format("\nnext samples outside q01..q99{}, which should be 2%\n{}",
                     is_best_of_many ? " with the best settings" : "", aligned(lines, 1));
}

void write_breaches(json_writer& json, const score_row& row) {
  for_each_band(row, [&](const std::string& fit, std::string_view part, const breach_count& count) {
    if (count.forecasts == 0) return;
    json.object([&] {
      json.member("fit", fit);
      json.member("part", part);
      json.member("forecasts", count.forecasts);
      json.key("share").decimal(count.share().value_or(0));
    });
  });
}

void write_row(json_writer& json, const score_row& row, const variant& of) {
  json.member("rank", row.rank);
  json.member("settings", of.label());
  json.member("forecasts", row.forecasts);
  json.member("horizon_steps", horizon_steps(row));
  json.member("horizon_seconds", horizon_seconds(row));
  write_score(json, "overall", row.overall);
  write_score(json, "behind", row.behind);
  if (row.overall) json.member("losses", fmt::format("{}", fmt::join(row.losses, "+")));
  for (const auto& [name, member] : columns) write_score(json, name, row.*member);
  json.key("breaches").array([&] { write_breaches(json, row); });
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
  if (const std::string why = why_no_scores(*this); !why.empty()) return fmt::format("scores: none, since {}\n", why);
  std::vector<std::vector<std::string>> grid{
      {"rank", "", "forecasts", "overall", "behind", "pinball", "volatility", "reversion", "realised over", "% beyond",
       "% beyond"},
      {"", "", "", "", "the best", "loss", "loss", "loss", "predicted", "q01 q99", "q05 q95"}};
  for (const score_row& row : rows) grid.insert(grid.end(), {table_row(row, variants[row.variant]), interval_row(row)});
  grid.push_back({"", "baseline", "", "1.000", "-", "1", "1", "1", "-"});
  for (const std::size_t place : {0U, 1U})
    grid.back().push_back(best.below ? tail_shares(best.baseline_below, place) : "-");
  std::string terms;
  for (const std::string& each : terms_of(rows)) terms += fmt::format("  {}\n", each);
  return "scores, out of sample\n" + aligned(grid, 2) +
         "  Losses are ratios to those of a Gaussian random walk with the last 250 steps' variance: below 1 is "
         "better.\n" +
         terms + breaches_table(best, rows.size() > 1);
}

std::string ranked_scores::as_csv() const {
  std::string out = "rank";
  for (const auto& [key, value] : variants.front().tags) out += ",sweep_" + key;
  out += ",forecasts,overall";
  for (const auto& [name, member] : columns) out += fmt::format(",{0},{0}_low,{0}_high", name);
  for (const double level : scored_levels)
    out += fmt::format(",below_q{0:02.0f},baseline_below_q{0:02.0f}", 100 * level);
  out += ",overall_low,overall_high,behind,behind_low,behind_high,horizon_steps,horizon_seconds,losses";
  for_each_band(rows.front(), [&](const std::string& fit, std::string_view part, const breach_count& /*count*/) {
    out += fmt::format(",breaches_{}_{}", fit, part);
  });
  for (const score_row& row : rows) {
    out += fmt::format("\n{}", row.rank);
    for (const auto& [key, value] : variants[row.variant].tags) append_csv_text(out += ',', value);
    out += fmt::format(",{}", row.forecasts);
    append_csv_cell(out, value_or_none(row.overall));
    for (const auto& [name, member] : columns) {
      append_csv_cell(out, value_or_none(row.*member));
      append_csv_interval(out, row.*member);
    }
    for (std::size_t i = 0; i < scored_levels.size(); ++i) {
      for (const double share : {row.below.value_or(by_level{})[i], row.baseline_below[i]})
        append_csv_cell(out, row.below ? std::optional{share} : std::nullopt);
    }
    append_csv_interval(out, row.overall);
    append_csv_cell(out, value_or_none(row.behind));
    append_csv_interval(out, row.behind);
    append_csv_cell(out, horizon_steps(row));
    append_csv_cell(out, horizon_seconds(row));
    out += fmt::format(",{}", fmt::join(row.losses, "+"));
    for_each_band(row, [&](const std::string& /*fit*/, std::string_view /*part*/, const breach_count& count) {
      append_csv_cell(out, count.share());
    });
  }
  return out + '\n';
}

std::string ranked_scores::as_json() const {
  std::string out;
  json_writer json(out);
  json.object([&] {
    if (const std::string why = why_no_scores(*this); !why.empty()) json.member("why_none", why);
    json.member("terms", fmt::format("{}", fmt::join(terms_of(rows), " ")));
    json.key("rows").array(
        rows, [&](const score_row& row) { json.object([&] { write_row(json, row, variants[row.variant]); }); });
  });
  return out + '\n';
}

}  // namespace tickfit
