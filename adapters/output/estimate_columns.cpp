#include "adapters/output/estimate_columns.hpp"

#include "adapters/settings/keys.hpp"
#include "adapters/settings/setting_list.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/core/glob.hpp"

#include <fmt/format.h>
#include <utility>

namespace tickfit {
namespace {

/// A fit, with every parameter that it has in any series.
struct fit_in_table {
  const fit_declaration* fit;
  std::vector<parameter_declaration> parameters;
  bool all_alike = true;  // every series has these, in this order
};

void add_fits_of(std::vector<fit_in_table>& fits, const series_settings& settings, std::size_t dimension) {
  for (const std::string& name : settings.fits) {
    const fit_declaration* const fit = find_fit(name);
    auto found = std::ranges::find(fits, fit, &fit_in_table::fit);
    const std::vector<parameter_declaration> own = fit->parameters(settings.context(min_samples, dimension));
    if (found == fits.end()) found = fits.insert(found, {fit, own});
    constexpr auto by_name = &parameter_declaration::name;
    found->all_alike = found->all_alike && std::ranges::equal(own, found->parameters, {}, by_name, by_name);
    for (const parameter_declaration& each : own) {
      if (std::ranges::count(found->parameters, each.name, by_name) == 0) found->parameters.push_back(each);
    }
  }
}

/// Whether some series has rows between its refits.
bool holds_fits(const engine_settings& settings) {
  const auto holds = [](const auto& each) { return each.settings.refit > 1; };
  return settings.defaults.refit > 1 || std::ranges::any_of(settings.rules, holds) ||
         std::ranges::any_of(settings.composites, holds);
}

}  // namespace

estimate_columns::estimate_columns(std::span<const engine_settings> all_settings, const setting_list& given,
                                   const sweep_tags& tags)
    : cells_{{"time", kind::time, field::time},
             {"as_of", kind::time, field::as_of},
             {"seq", kind::count, field::seq},
             {"unit", kind::text, field::unit}} {
  std::vector<fit_in_table> fits;
  std::size_t hedge_ratios = 0;
  for (const engine_settings& settings : all_settings) {
    add_fits_of(fits, settings.defaults, 1);
    for (const symbol_rule& rule : settings.rules) add_fits_of(fits, rule.settings, 1);
    for (const composite_settings& each : settings.composites) {
      add_fits_of(fits, each.settings, each.dimension());
      if (each.kind == composite::hedged_spread) hedge_ratios = std::max(hedge_ratios, each.legs.size() - 1);
    }
  }
  for (const auto& [fit, parameters, all_alike] : fits) add_fit(*fit, parameters, all_alike);
  for (std::size_t i = 0; i < hedge_ratios; ++i) {
    for (const auto& [ending, shows] :
         {std::pair{"", field::hedge_ratio}, {"_low", field::hedge_low}, {"_high", field::hedge_high}})
      cells_.push_back({fmt::format("hedge_ratio_{}{}", i + 1, ending), kind::number, shows, nullptr, i});
  }
  if (hedge_ratios > 0) cells_.push_back({"hedge_offset", kind::number, field::hedge_offset});
  if (given.has(keys().output_columns) || std::ranges::any_of(all_settings, holds_fits))
    cells_.push_back({"fitted", kind::time, field::fitted});
  cells_.push_back({"last", kind::number, field::last});
  if (!given.has(keys().output_columns)) return;
  const std::vector<setting> patterns = given.items(keys().output_columns);
  if (patterns.empty()) given.value(keys().output_columns).refuse("names no column");
  choose(patterns, tags);
}

void estimate_columns::add_fit(const fit_declaration& fit, std::span<const parameter_declaration> parameters,
                               bool all_alike) {
  const std::string prefix = std::string(fit.name) + '_';
  cells_.push_back({prefix + "status", kind::text, field::status, &fit});
  cells_.push_back({prefix + "verdict", kind::text, field::verdict, &fit});
  cells_.push_back({prefix + "n", kind::count, field::n, &fit});
  cells_.push_back({prefix + "flags", kind::text, field::flags, &fit});
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const std::string& own_name = parameters[i].name;
    cells_.push_back({prefix + own_name, kind::number, field::value, &fit, i, own_name, nullptr, all_alike});
    if (!parameters[i].has_interval) continue;
    for (const auto& [ending, part] :
         {std::pair{"_se", &quantity::se}, {"_low", &quantity::low}, {"_high", &quantity::high}})
      cells_.push_back({prefix + own_name + ending, kind::number, field::interval, &fit, i, own_name, part, all_alike});
  }
}

void estimate_columns::choose(std::span<const setting> patterns, const sweep_tags& tags) {
  const std::vector<column> columns = all(tags);
  std::vector<std::string_view> names(columns.size());
  std::ranges::transform(columns, names.begin(), &column::name);
  std::vector<cell> chosen{cells_.front()};
  for (const setting& pattern : patterns) {
    const auto matches = [&pattern](std::string_view heading) { return glob_matches(pattern.value, heading); };
    if (std::ranges::none_of(names, matches))
      pattern.refuse(fmt::format("matches no column; the nearest is '{}'", nearest(pattern.value, names)));
    for (const cell& each : cells_) {
      const auto is_same = [&each](const cell& other) { return other.heading == each.heading; };
      if (matches(each.heading) && std::ranges::none_of(chosen, is_same)) chosen.push_back(each);
    }
  }
  cells_ = std::move(chosen);
}

std::vector<estimate_columns::column> estimate_columns::all(const sweep_tags& tags) const {
  std::vector<column> columns{{"series", kind::text}};
  columns.reserve(1 + tags.size() + cells_.size());
  for (const auto& [key, value] : tags) columns.push_back({"sweep_" + key, kind::text});
  for (const cell& each : cells_) columns.push_back({each.heading, each.holds});
  return columns;
}

fit_use estimate_columns::use_of(const series_info& series, std::size_t place) const {
  const std::span declared{series.parameters[place]};
  fit_use use{false, 0};
  for (const cell& each : cells_) {
    if (each.fit != series.fits[place]) continue;
    use.is_read = true;
    const auto found = std::ranges::find(declared, each.parameter_name, &parameter_declaration::name);
    const std::ptrdiff_t bit = found - declared.begin();
    if (found != declared.end() && bit < std::numeric_limits<std::uint64_t>::digits)
      use.parameters |= std::uint64_t{1} << bit;
  }
  return use;
}

void append_flags(std::string& out, flag_set flags) {
  const std::size_t start = out.size();
  flags.for_each([&](flag raised) { out.append(out.size() == start ? "" : " ").append(name(raised)); });
}

}  // namespace tickfit
