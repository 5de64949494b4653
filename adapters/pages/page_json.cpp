#include "adapters/pages/page_json.hpp"

#include "adapters/output/glossary.hpp"
#include "adapters/output/messages.hpp"
#include "adapters/output/reasons.hpp"
#include "adapters/output/session_dates.hpp"
#include "adapters/pages/series_facts.hpp"
#include "adapters/settings/series_config.hpp"
#include "adapters/settings/time_unit.hpp"
#include "adapters/settings/trading_hours.hpp"

#include <cmath>
#include <ranges>

namespace tickfit {
namespace {

void write_parameter(json_writer& json, const estimate& of, std::string_view name) {
  if (const parameter number = of[name]) write_quantity(json.key(name), *number);
}

void write_one_estimate(json_writer& json, const solve_record& solve, const estimate& fitted) {
  json.object([&] { write_estimate(json, solve, fitted, solve.has_curves()); });
}

/// The first `most` of the alerts.
template <class Alerts>
void write_alert_list(json_writer& json, const Alerts& alerts, const latest_state& latest, std::size_t most) {
  json.array([&] {
    std::size_t written = 0;
    for (const latest_state::shared_alert& each : alerts) {
      if (written == most) break;
      write_shown_alert(json, *each, latest.find(each->series).get());
      ++written;
    }
  });
}

void write_sample_list(json_writer& json, const sample_list& list) {
  json.key("time").array(list.times, [&](timestamp time) { json.value(milliseconds_of(time)); });
  json.key("values").array(list.samples, [&](const auto& values) { write_drawn(json, values); });
  json.key("breaks").values(list.after_breaks);
}

void write_samples(json_writer& json, const series_view& view) {
  json.member("window", view.window_size);
  json.member("stride", view.stride);
  write_sample_list(json, view);
  if (!view.outline.times.empty()) json.key("outline").object([&] { write_sample_list(json, view.outline); });
  json.member("covered", view.covered);
  json.member("exact_times", view.times_are_exact);
  json.member("jumps_found", view.jumps_found);
  json.key("jumps").array(view.jumps, [&](const series_view::jump& each) {
    json.object([&] {
      json.member("time", milliseconds_of(each.time));
      json.member("leg", each.coordinate);
      json.member("size", each.size);
      json.member("times_usual", each.times_usual);
      json.member("undone", each.undone);
    });
  });
}

void write_drawn_curves(json_writer& json, std::span<const curve> curves) {
  for (const curve& each : curves) {
    json.key(each.name).object([&] {
      for (const auto& [name, values] : each.columns) write_drawn(json.key(name), values);
    });
  }
}

/// One of the first few of its fit's headline, or of all its parameters if it has none.
bool is_main_parameter(const estimate& fitted, const parameter_declaration& declared) {
  constexpr std::ptrdiff_t few = 5;
  const auto& headline = fitted.fit->headline;
  if (headline.empty()) return &declared - fitted.declared.data() < few;
  const auto found = std::ranges::find(headline, declared.name);
  return found != headline.end() && found - headline.begin() < few;
}

bool shows_in_row(const solve_record& solve, std::size_t fit) {
  return fit == best_for(role::half_life, solve.info->fits).value_or(0) ||
         fit == best_for(role::risk, solve.info->fits);
}

void write_fits(json_writer& json, const solve_record& solve, const solve_history& history, const series_view& view,
                bool is_outline) {
  std::size_t parameter_place = 0;
  for (std::size_t i = 0; i < solve.estimates.size(); ++i) {
    const estimate& fitted = solve.estimates[i];
    if (is_outline && !shows_in_row(solve, i)) {
      parameter_place += fitted.declared.size();
      continue;
    }
    json.object([&] {
      json.member("name", fitted.fit->name);
      json.member("summary", fitted.fit->summary);
      json.key("headline").values(fitted.fit->headline);
      json.key("roles").array(fitted.fit->roles, [&](role each) { json.value(name(each)); });
      json.key("curve_names").values(fitted.fit->curves);
      write_fit_facts(json, solve, fitted, view.curves[i]);
      write_one_estimate(json.key("estimate"), solve, fitted);
      json.key("curves").object([&] { write_drawn_curves(json, view.curves[i]); });
      history.write_states(json, i);
      json.key("parameters").array(fitted.declared, [&](const parameter_declaration& each) {
        const std::size_t place = parameter_place++;
        if (is_outline && !is_main_parameter(fitted, each)) return;
        json.object([&] {
          json.member("name", each.name);
          json.member("unit", each.unit);
          json.member("meaning", caption_of(each, solve));
          history.write_parameter(json.key("history"), place);
        });
      });
    });
  }
}

void write_ratios(json_writer& json, const solve_record& solve, const solve_history& history) {
  std::size_t place = 0;
  for (const estimate& each : solve.estimates) place += each.parameters.size();
  for (std::size_t i = 0; i < ratio_count(solve); ++i) {
    json.object([&] {
      json.member("leg", solve.info->composite->legs[i + 1]);
      history.write_parameter(json.key("history"), place + i);
    });
  }
}

/// The window's volatility over a year, as a share of the price where the series is one.
void write_realized_annual(json_writer& json, const solve_record& solve, const quantity& volatility,
                           const unit_size& unit) {
  const series_settings& settings = *solve.settings;
  if (takes_differences(settings.transform)) return;
  const bool is_symbol = solve.info->composite == nullptr;
  const bool is_price = is_symbol && settings.transform == transform::level && solve.last.value_or(0) > 0;
  const double scale = std::sqrt(unit.per_year) / (is_price ? solve.last.value_or(1) : 1);
  json.key("realized_annual").object([&] {
    json.member("value", scale * volatility.value);
    if (volatility.low) json.member("low", scale * *volatility.low);
    if (volatility.high) json.member("high", scale * *volatility.high);
    json.member("relative", is_price || (is_symbol && settings.transform == transform::log));
    const bool is_intraday = settings.step && *settings.step < session_step;
    if (!settings.hours && unit.per_year > 1) json.member("assumed", is_intraday ? "day" : "year");
  });
}

/// For each alert that is on and has a direction, whether its quantity went "up" or "down".
void write_directions(json_writer& json, std::span<const std::string_view> kinds, const series_settings& settings) {
  for (const std::string_view kind : kinds) {
    const auto rule = std::ranges::find(settings.alert_rules, kind, &alert_rule::name);
    if (rule != settings.alert_rules.end() && !rule->absolute) json.member(kind, rule->above ? "up" : "down");
    if (kind == name(alert_kind::volatility)) json.member(kind, "up");
  }
}

void write_present(json_writer& json, const mark& present) {
  json.key("mark").object([&] {
    json.member("time", present.time);
    json.member("last", present.last);
    json.member("z", present.z);
  });
}

}  // namespace

void write_clock(json_writer& json, const series_settings& settings, timestamp newest) {
  // Rows with no time are stamped a second apart from 1970, and no market has intraday prices from those years.
  constexpr timestamp made_up_until{std::chrono::years{3}};
  const bool dated = is_dated(settings, newest);
  if (const std::string_view zone = zone_of(settings.calendar()); zone != "UTC") json.member("zone", zone);
  if (dated) json.member("dated", true);
  if (!dated && newest >= timestamp{} && newest < made_up_until) json.member("made_up", true);
}

void write_row(json_writer& json, const shown_series& series) {
  const solve_record& solve = *series.solve;
  const estimate& leading = solve.estimates[best_for(role::half_life, solve.info->fits).value_or(0)];
  json.object([&] {
    json.member("series", solve.series);
    json.member("last", solve.last.value_or(NAN));
    if (series.received) json.member("received", milliseconds_of(*series.received));
    if (series.present != nullptr && series.present->seq >= solve.seq) write_present(json, *series.present);
    const std::vector<std::string_view> kinds = series.latest->active_kinds(solve.info->name);
    json.key("alerts").values(kinds);
    if (!kinds.empty()) json.key("directions").object([&] { write_directions(json, kinds, *solve.settings); });
    json.member("fit", leading.fit->name);
    json.member("as_of", solve.as_of);
    write_clock(json, *solve.settings, solve.as_of);
    json.member("status", name(leading.status));
    if (leading.verdict != verdict::none) json.member("verdict", name(leading.verdict));
    json.member("why", meaning_of(state_word(leading), solve, leading));
    json.member("n", leading.n);
    json.member("unit", solve.unit);
    write_flags(json.key("flags"), leading.flags);
    if (!solve.legs.empty()) json.key("legs").values(solve.legs);
    for (const std::string_view name : {"half_life", "z", "window_z", "p_value", "realized_vol"})
      write_parameter(json, leading, name);
    if (const std::optional<unit_size> unit = size_of_unit(*solve.settings)) {
      json.member("unit_seconds", unit->seconds);
      if (const parameter volatility = leading["realized_vol"]) write_realized_annual(json, solve, *volatility, *unit);
    }
    if (const auto risk = best_for(role::risk, solve.info->fits)) {
      for (const std::string_view name : {"annual", "relative"}) write_parameter(json, solve.estimates[*risk], name);
      if (solve.estimates[*risk].flags.has(flag::day_assumed)) json.member("day_assumed", true);
    }
    if (const auto rough = best_for(role::roughness, solve.info->fits))
      write_parameter(json, solve.estimates[*rough], "hurst");
  });
}

void write_page(json_writer& json, const shown_series& series, const solve_history& history, const series_view& view,
                bool is_outline) {
  const solve_record& solve = *series.solve;
  json.object([&] {
    write_row(json.key("row"), series);
    if (is_outline) json.member("outline", true);
    json.member("transform", transform_names[static_cast<std::size_t>(solve.settings->transform)]);
    json.member("dt", solve.settings->step_length());
    json.key("about").object([&] { write_series_facts(json, solve); });
    json.key("samples").object([&] { write_samples(json, view); });
    history.write_times(json.key("solves"));
    json.key("fits").array([&] { write_fits(json, solve, history, view, is_outline); });
    json.key("ratios").array([&] { write_ratios(json, solve, history); });
    if (!is_outline) history.forecasts().write(json.key("forecasts"));
    history.alerts().write(json, solve);
  });
}

void write_estimates(json_writer& json, const solve_record& solve) {
  for (const estimate& each : solve.estimates) write_one_estimate(json, solve, each);
}

void write_alerts(json_writer& json, const latest_state& latest, std::size_t most) {
  json.object([&] {
    write_alert_list(json.key("active"), std::views::values(latest.active_alerts()), latest, most);
    write_alert_list(json.key("recent"), latest.recent_alerts(), latest, most);
    json.member("active_count", latest.active_alerts().size());
    json.member("sent", latest.alerts_taken());
    json.key("fired").object([&] {
      for (const auto& [kind, count] : latest.alerts_fired()) json.member(kind, count);
    });
  });
}

void write_preamble(json_writer& json) {
  json.member("version", TICKFIT_VERSION);
  json.key("glossary").object([&] {
    for (const auto& [word, meaning] : glossary) json.member(word, meaning);
  });
}

}  // namespace tickfit
