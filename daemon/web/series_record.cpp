#include "daemon/web/series_record.hpp"

#include "adapters/settings/series_config.hpp"
#include "adapters/output/glossary.hpp"
#include "daemon/web/drawn_numbers.hpp"
#include "adapters/text/json_text.hpp"

#include <simdjson.h>

namespace tickfit {
namespace {

using simdjson::dom::element;

/// Copies a member, if there is one, perhaps under another name.
void copy_member(std::string& out, std::string_view name, simdjson::simdjson_result<element> member) {
  if (member.error() == simdjson::SUCCESS) append_key(out, name) += simdjson::minify(member.value());
}

/// The place of the first of `wanted` that the series has.
std::optional<std::size_t> first_of(const series_record& series, std::initializer_list<std::string_view> wanted) {
  for (const std::string_view fit : wanted) {
    // Quotes in a name are escaped, so this can match nothing but the member.
    const std::string member = R"(,"fit":")" + std::string(fit) + '"';
    for (std::size_t i = 0; i < series.estimates.size(); ++i) {
      if (series.estimates[i].find(member) != std::string::npos) return i;
    }
  }
  return std::nullopt;
}

void append_samples(std::string& out, const series_portrait& portrait) {
  append_integer(out.append(R"({"window":)"), static_cast<std::int64_t>(portrait.window_size));
  append_array(append_key(out, "time"), portrait.times, append_milliseconds);
  append_array(append_key(out, "values"), portrait.samples, append_drawn);
  append_array(append_key(out, "breaks"), portrait.after_breaks,
               [](std::string& to, std::size_t place) { append_integer(to, static_cast<std::int64_t>(place)); });
  out += '}';
}

void append_curves(std::string& out, std::span<const series_portrait::curve> curves) {
  out += '{';
  for (const series_portrait::curve& curve : curves) {
    append_key(out, curve.name) += '{';
    for (const auto& [name, values] : curve.columns) append_drawn(append_key(out, name), values);
    out += '}';
  }
  out += '}';
}

void append_fits(std::string& out, const series_record& series, const series_portrait& portrait) {
  out += '[';
  std::size_t parameters = 0;
  for (std::size_t i = 0; i < std::min(portrait.fits.size(), series.estimates.size()); ++i) {
    const auto& [fit, declared, curves] = portrait.fits[i];
    append_json_string(separate(out).append(R"({"name":)"), fit->name);
    append_json_string(append_key(out, "summary"), fit->summary);
    append_array(append_key(out, "headline"), fit->headline, append_json_string);
    append_array(append_key(out, "roles"), fit->roles, [](auto& to, role each) { append_json_string(to, name(each)); });
    append_array(append_key(out, "curve_names"), fit->curves, append_json_string);
    append_key(out, "estimate") += series.estimates[i];
    append_curves(append_key(out, "curves"), curves);
    series.history.append_states(append_key(out, "states"), i);
    append_array(append_key(out, "parameters"), declared, [&](std::string& to, const parameter_declaration& each) {
      append_json_string(to.append(R"({"name":)"), each.name);
      append_json_string(append_key(to, "unit"), each.unit);
      append_json_string(append_key(to, "meaning"), each.meaning);
      series.history.append_parameter(append_key(to, "history"), parameters++);
      to += '}';
    });
    out += '}';
  }
  out += ']';
}

}  // namespace

void append_row(std::string& out, const series_record& series, const alert_book& alerts) {
  static thread_local simdjson::dom::parser parser;
  append_json_string(out.append(R"({"series":)"), series.name);
  append_number(append_key(out, "last"), series.history.newest());
  if (series.received) append_milliseconds(append_key(out, "received"), *series.received);
  alerts.append_kinds(append_key(out, "alerts"), series.name);

  const std::size_t leading = first_of(series, {"ou", "cir", "pearson", "fou", "linear"}).value_or(0);
  const element estimate = parser.parse(series.estimates.at(leading));
  for (const std::string_view name : {"fit", "as_of", "status", "verdict", "n", "unit", "flags", "legs"})
    copy_member(out, name, estimate[name]);
  for (const std::string_view name : {"half_life", "z", "realized_vol"})
    copy_member(out, name, estimate["params"][name]);
  if (const auto rough = first_of(series, {"hurst", "fou"}))
    copy_member(out, "hurst", parser.parse(series.estimates[*rough])["params"]["hurst"]);
  out += '}';
}

void append_page(std::string& out, const series_record& series, const series_portrait& portrait,
                 const alert_book& alerts) {
  constexpr std::size_t most_alerts = 200;
  append_row(out.append(R"({"row":)"), series, alerts);
  append_json_string(append_key(out, "transform"), transform_names[static_cast<std::size_t>(portrait.transform)]);
  append_number(append_key(out, "dt"), portrait.step_length);
  append_samples(append_key(out, "samples"), portrait);
  series.history.append_times(append_key(out, "solves"));
  append_fits(append_key(out, "fits"), series, portrait);
  alerts.append_recent(append_key(out, "alerts"), series.name, most_alerts);
  out += '}';
}

void append_preamble(std::string& out, std::string_view version) {
  append_json_string(append_key(out, "version"), version);
  append_key(out, "glossary") += '{';
  for (const auto& [word, meaning] : glossary) append_json_string(append_key(out, word), meaning);
  out += '}';
}

}  // namespace tickfit
