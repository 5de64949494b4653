#include "adapters/output/estimate_columns.hpp"

#include <utility>

namespace tickfit {

estimate_columns::estimate_columns(std::span<const engine_settings> all_settings) {
  for (const engine_settings& settings : all_settings) {
    add_columns(settings.defaults, 1);
    for (const symbol_rule& rule : settings.rules) add_columns(rule.settings, 1);
    for (const composite_settings& each : settings.composites) {
      add_columns(each.settings, each.dimension());
      if (each.kind == composite::hedged_spread) hedge_ratios_ = std::max(hedge_ratios_, each.legs.size() - 1);
    }
  }
}

void estimate_columns::add_columns(const series_settings& settings, std::size_t dimension) {
  for (const std::string& name : settings.fits) {
    const fit_declaration* const fit = find_fit(name);
    auto columns = std::ranges::find(fits_, fit, &fit_columns::fit);
    if (columns == fits_.end()) columns = fits_.insert(columns, {fit, {}});
    for (const parameter_declaration& each : fit->parameters(settings.context(min_samples, dimension))) {
      if (std::ranges::count(columns->parameters, each.name, &parameter_declaration::name) == 0)
        columns->parameters.push_back(each);
    }
  }
}

std::vector<estimate_columns::column> estimate_columns::all() const {
  using enum kind;
  std::vector<column> columns{{"series", text}, {"time", time}, {"as_of", time}, {"seq", count}, {"unit", text}};
  for (const auto& [fit, parameters] : fits_) {
    const std::string prefix = std::string(fit->name) + '_';
    columns.insert(
        columns.end(),
        {{prefix + "status", text}, {prefix + "verdict", text}, {prefix + "n", count}, {prefix + "flags", text}});
    for (const parameter_declaration& each : parameters) {
      columns.push_back({prefix + each.name, number});
      if (!each.has_interval) continue;
      for (const char* const part : {"_se", "_low", "_high"}) columns.push_back({prefix + each.name + part, number});
    }
  }
  for (std::size_t i = 1; i <= hedge_ratios_; ++i) columns.push_back({"hedge_ratio_" + std::to_string(i), number});
  if (hedge_ratios_ > 0) columns.push_back({"hedge_offset", number});
  return columns;
}

bool estimate_columns::makes_row(const solve_result& solve) {
  last_rows_.resize(std::max(last_rows_.size(), solve.series_index + 1), timestamp::min());
  const bool repeats = std::exchange(last_rows_[solve.series_index], solve.as_of) == solve.as_of;
  return !repeats || !solve.estimates.front().flags.has(flag::closing);
}

void append_flags(std::string& out, flag_set flags) {
  const std::size_t start = out.size();
  flags.for_each([&](flag raised) { out.append(out.size() == start ? "" : " ").append(name(raised)); });
}

}  // namespace tickfit
