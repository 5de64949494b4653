#include "adapters/pages/series_facts.hpp"

#include "adapters/output/glossary.hpp"
#include "adapters/output/reasons.hpp"
#include "adapters/settings/series_config.hpp"
#include "adapters/settings/trading_hours.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/volatility/volatility_forecaster.hpp"

namespace tickfit {
namespace {

using stand_ins = std::vector<std::pair<std::string, std::string_view>>;

/// Replaces in one pass, so that a symbol is never taken for a stand-in.
std::string filled_in(std::string_view text, const stand_ins& names) {
  std::string filled;
  while (!text.empty()) {
    const auto found = std::ranges::find_if(names, [text](const auto& each) { return text.starts_with(each.first); });
    filled += found != names.end() ? found->second : text.substr(0, 1);
    text.remove_prefix(found != names.end() ? found->first.size() : 1);
  }
  return filled;
}

std::string_view kind_of_series(const composite_settings* legs) noexcept {
  if (legs == nullptr) return "symbol";
  if (legs->kind == composite::group) return "group";
  return legs->kind == composite::spread ? "spread" : "hedged_spread";
}

void write_horizon(json_writer& json, const series_settings& settings) {
  const std::string_view text = settings.context(min_samples, 1).option("volatility.horizon");
  const forecast_horizon horizon = forecast_horizon::of(text, settings.step);
  json.object([&] { json.member(horizon.in_days ? "days" : "steps", horizon.count); });
}

void write_model(json_writer& json, const fit_declaration& fit, const series_settings& settings) {
  stand_ins options;
  json.key("options").object([&] {
    for (const auto& [key, text] : settings.options) {
      std::string_view option = key;
      if (!consume(option, fit.name) || !consume(option, ".")) continue;
      json.member(option, text);
      options.emplace_back('{' + key + '}', text);
    }
  });
  json.member("model", filled_in(fit.model, options));
}

}  // namespace

void write_series_facts(json_writer& json, const solve_result& solve) {
  const series_settings& settings = *solve.settings;
  const composite_settings* const legs = solve.info->composite;
  json.member("kind", kind_of_series(legs));
  if (legs != nullptr) json.key("legs").values(legs->legs);
  if (legs != nullptr && legs->kind == composite::spread) json.key("weights").values(legs->weights);
  json.member("settings", as_flags(settings) + (settings.hours ? hours_as_flags(*settings.hours) : ""));
  if (legs != nullptr) json.member("max_age", legs->max_age);
  if (ratio_count(solve) > 0) json.member("hedge_window", solve.info->composite->hedge_window);
  json.member("window", settings.window);
  json.member("samples", solve.samples);
  json.member("bars", settings.bars);
  if (!settings.benchmark().empty()) json.member("benchmark", settings.benchmark());
  if (best_for(role::risk, solve.info->fits)) write_horizon(json.key("horizon"), settings);
}

void write_fit_facts(json_writer& json, const solve_result& solve, const estimate& fitted,
                     std::span<const curve> curves) {
  write_model(json, *fitted.fit, *solve.settings);
  json.member("why", meaning_of(state_word(fitted), solve, fitted));
  json.key("glossary").object([&] {
    for (const auto& [word, usual] : glossary) {
      if (const std::string own = meaning_of(word, solve, fitted); own != usual) json.member(word, own);
    }
  });
  json.key("absent").object([&] {
    for (std::size_t i = 0; i < fitted.declared.size(); ++i) {
      const std::string& name = fitted.declared[i].name;
      if (!fitted.parameters[i]) json.member(name, why_absent(name, solve, fitted));
    }
    for (const std::string_view name : fitted.fit->curves) {
      if (std::ranges::count(curves, name, &curve::name) == 0) json.member(name, why_absent(name, solve, fitted));
    }
  });
}

std::string caption_of(const parameter_declaration& declared, const solve_result& solve) {
  stand_ins names;
  if (const std::string_view benchmark = solve.settings->benchmark(); !benchmark.empty())
    names.emplace_back("the benchmark", benchmark);
  std::string stand_in = "leg i";
  const std::string& name = declared.name;
  for (std::size_t at = 1; at < name.size(); ++at) {
    const auto leg = static_cast<std::size_t>(name[at] - '1');
    if (name[at - 1] != '_' || leg >= solve.legs.size()) continue;
    names.emplace_back(stand_in, solve.legs[leg]);
    stand_in = "leg j";
  }
  return filled_in(declared.meaning, names);
}

std::size_t ratio_count(const solve_result& solve) noexcept {
  const composite_settings* const legs = solve.info != nullptr ? solve.info->composite : nullptr;
  return legs != nullptr && legs->kind == composite::hedged_spread ? legs->legs.size() - 1 : 0;
}

parameter ratio_of(const solve_result& solve, std::size_t place) noexcept {
  if (place >= solve.hedge.ratios.size()) return std::nullopt;
  const double ratio = solve.hedge.ratios[place];
  return solve.hedge.margins.empty() ? quantity{ratio} : quantity::symmetric(ratio, solve.hedge.margins[place] / z_95);
}

}  // namespace tickfit
