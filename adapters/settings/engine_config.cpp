#include "adapters/settings/engine_config.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/format.h>

namespace tickfit {
namespace {

constexpr std::size_t longest_message = 400;

std::vector<std::string> symbols_in(const std::vector<setting>& items) {
  std::vector<std::string> symbols;
  for (const setting& item : items) {
    if (!valid_symbol(item.value)) item.refuse("a symbol must be 1 to 128 bytes of UTF-8");
    symbols.push_back(item.value);
  }
  return symbols;
}

std::vector<std::string> resolve_patterns(const setting_list& config) {
  const setting* const last = config.find(keys().symbols);
  if (last == nullptr) return engine_settings{}.symbols;
  return last->value.empty() ? std::vector<std::string>{} : symbols_in(config.items(keys().symbols));
}

void resolve_weights(const setting_list::section& table, const setting_list& merged, composite_settings& spread) {
  const setting_list& own = table.settings;
  const setting* const weights = own.find(keys().weights);
  if (weights == nullptr)
    throw usage_error(table.origin + R"(: a spread needs weights, such as [1, -1] or "estimated")");
  spread.kind = weights->value == "estimated" ? composite::hedged_spread : composite::spread;
  if (spread.kind == composite::spread) {
    if (own.has(keys().hedge_window)) own.find(keys().hedge_window)->refuse(R"(needs weights = "estimated")");
    if (!weights->value.empty() && is_letter(weights->value.front()))
      weights->refuse(R"(must be a number for each leg, or "estimated")");
    for (const setting& weight : own.items(keys().weights)) spread.weights.push_back(keys().weights.read(weight));
    return;
  }
  const setting* const window = merged.find(keys().hedge_window);
  spread.hedge_window = window != nullptr
                            ? keys().hedge_window.read(*window, spread.settings.step)
                            : std::max(min_samples, spread.settings.window.value_or(default_window(spread.settings)));
}

/// Adds the table that NAME=A,B stands for, in place of one of its name.
void add_short_table(std::vector<setting_list::section>& found, const table_kind& kind, const setting& text) {
  const std::size_t equals = text.value.find('=');
  if (equals == std::string::npos) text.refuse("must be NAME=A,B");
  setting_list::section table{std::string(kind.name), text.value.substr(0, equals), text.origin, {}};
  table.settings.add({keys().legs.name, text.value.substr(equals + 1), text.origin});
  if (kind.name == tables::spreads.name) table.settings.add({keys().weights.name, "estimated", text.origin});
  std::erase_if(found, [&](const auto& each) { return each.kind == table.kind && each.name == table.name; });
  found.push_back(table);
}

/// The [spreads] and [groups] tables, and each --spread and --group as such a table.
std::vector<setting_list::section> composite_tables(const setting_list& config) {
  std::vector<setting_list::section> found = config.sections(tables::spreads);
  std::ranges::copy(config.sections(tables::groups), std::back_inserter(found));
  for (const setting& spread : config.all(keys().hedged)) add_short_table(found, tables::spreads, spread);
  for (const setting& group : config.all(keys().group)) add_short_table(found, tables::groups, group);
  return found;
}

/// Keeps the fits that take the dimension, and their rules: one list may name fits for symbols and for groups.
series_settings for_dimension(series_settings settings, std::size_t dimension) {
  std::erase_if(settings.fits, [&](const std::string& name) {
    const fit_declaration& fit = *find_fit(name);
    try {
      return !fit.takes(dimension) || (fit.fixed_dimension != nullptr &&
                                       fit.fixed_dimension(settings.context(min_samples, dimension)) != dimension);
    } catch (const std::invalid_argument& error) {
      throw usage_error(printable(error.what(), longest_message));
    }
  });
  std::erase_if(settings.alert_rules,
                [&](const alert_rule& rule) { return std::ranges::count(settings.fits, rule.fit) == 0; });
  return settings;
}

/// How many series each fit takes, of those that take more than one.
std::string fits_for_groups() {
  std::string groups_only;
  std::string others;
  for (const fit_declaration& fit : all_fits()) {
    if (!fit.takes(1)) {
      groups_only += fmt::format("{} takes groups of {} to {}, ", fit.name, fit.min_dimension, fit.max_dimension);
    } else if (fit.fixed_dimension != nullptr) {
      others += fmt::format("{} as many as its formula has parts, ", fit.name);
    } else if (fit.takes(2)) {
      others += fmt::format("{} 1 {} {} series, ", fit.name, fit.takes(3) ? "to" : "or", fit.max_dimension);
    }
  }
  return groups_only + others;
}

composite_settings resolve_composite(const setting_list& config, const setting_list::section& table,
                                     const input_traits& input) {
  if (!valid_symbol(table.name)) throw usage_error(table.origin + ": a name must be 1 to 128 bytes of UTF-8");
  const setting_list merged = config.with(table.settings);
  composite_settings made{table.name, symbols_in(table.settings.items(keys().legs)), resolve_series(merged, input)};
  if (const setting* const age = merged.find(keys().max_age))
    made.max_age = keys().max_age.read(*age, made.settings.step);
  if (table.kind == tables::spreads.name) resolve_weights(table, merged, made);
  if (made.kind == composite::group && !merged.has(keys().fit)) made.settings.fits = default_fits(2);
  const std::vector<std::string> asked = made.settings.fits;
  made.settings = for_dimension(made.settings, made.dimension());
  try {
    made.check();
  } catch (const std::invalid_argument& error) {
    throw usage_error(fmt::format("{}: {}", table.origin, printable(error.what(), longest_message)));
  }
  if (made.settings.fits.empty()) {
    throw usage_error(fmt::format("{}: none of the fits {} applies to {}; {}and the rest one", table.origin,
                                  fmt::join(asked, ","), printable(table.name), fits_for_groups()));
  }
  return made;
}

series_settings resolve_symbol_series(const setting_list& config, const input_traits& input) {
  series_settings settings = for_dimension(resolve_series(config, input), 1);
  try {
    settings.check();
  } catch (const std::invalid_argument& error) {
    throw usage_error(error.what());
  }
  return settings;
}

/// A rule that no series has the fit for would never fire.
void refuse_idle_rules(const setting_list& config, const engine_settings& settings) {
  const auto refuse_unless = [](const setting_list& own, const auto& applies) {
    for (const setting& text : own.all(keys().alert)) {
      if (!text.value.empty() && !applies(resolve_rule(text))) text.refuse("no series has that fit; add it to --fit");
    }
  };
  const auto applies = [&settings](const alert_rule& rule) {
    const auto has_it = [&rule](const series_settings& each) { return std::ranges::count(each.alert_rules, rule) > 0; };
    return has_it(settings.defaults) || std::ranges::any_of(settings.rules, has_it, &symbol_rule::settings) ||
           std::ranges::any_of(settings.composites, has_it, &composite_settings::settings);
  };
  refuse_unless(config, applies);
  if (const setting* const last = config.find(keys().alert); last != nullptr && last->is_flag) return;  // flags win
  for (const table_kind& kind : tables::of_engine) {
    for (const auto& table : config.sections(kind)) refuse_unless(table.settings, applies);
  }
}

}  // namespace

engine_settings resolve_engine(const setting_list& config, const input_traits& input) {
  engine_settings settings;
  settings.max_symbols = config.get(keys().max_symbols);
  settings.symbols = resolve_patterns(config);
  settings.defaults = resolve_symbol_series(config, input);
  for (const auto& table : config.sections(tables::series))
    settings.rules.push_back({table.name, resolve_symbol_series(config.with(table.settings), input)});
  for (const auto& table : composite_tables(config))
    settings.composites.push_back(resolve_composite(config, table, input));
  if (settings.symbols.empty() && settings.composites.empty())
    config.find(keys().symbols)->refuse("with no spread or group either, there is nothing to estimate");
  for (const setting& fit : config.items(keys().fit)) {
    const auto has_it = [&fit](const composite_settings& each) {
      return std::ranges::count(each.settings.fits, fit.value) > 0;
    };
    if (std::ranges::count(settings.defaults.fits, fit.value) == 0 && std::ranges::none_of(settings.composites, has_it))
      fit.refuse("needs a group, such as --group NAME=A,B");
  }
  refuse_idle_rules(config, settings);
  return settings;
}

symbol_choice resolve_symbols(const setting_list& config) {
  engine_settings settings;
  settings.symbols = resolve_patterns(config);
  for (const auto& table : composite_tables(config))
    settings.composites.push_back({table.name, symbols_in(table.settings.items(keys().legs)), {}});
  const auto rule_of = [](const setting_list& own) {
    symbol_rule rule;
    if (const setting* const benchmark = own.find(*find_key("volatility.benchmark")))
      rule.settings.options["volatility.benchmark"] = symbols_in({*benchmark}).front();
    return rule;
  };
  settings.rules.push_back(rule_of(config));
  for (const auto& kind : {tables::series, tables::spreads}) {
    for (const auto& table : config.sections(kind)) settings.rules.push_back(rule_of(table.settings));
  }
  return settings.chosen_symbols();
}

std::size_t resolve_threads(const setting_list& config, std::size_t otherwise) {
  return config.get(keys().threads, std::clamp<std::size_t>(otherwise, 1, most_threads));
}

std::vector<std::string> in_words(const engine_settings& settings, const input_traits& input) {
  constexpr std::size_t most_lines = 9;
  std::vector<std::string> lines{settings.defaults.fits.empty() ? "settings:"
                                                                : "settings: " + as_flags(settings.defaults)};
  const auto add_window = [&](const series_settings& series) {
    if (const std::optional<double> sessions = sessions_in_window(series, input))
      lines.push_back(fmt::format("  a window of {} comes to {:.{}f} sessions",
                                  counted(series.window.value_or(0), "sample"), *sessions, *sessions < 1 ? 2 : 1));
  };
  add_window(settings.defaults);
  for (const symbol_rule& rule : settings.rules) {
    lines.push_back(fmt::format("  for {}: {}", printable(rule.pattern), as_flags(rule.settings)));
    add_window(rule.settings);
  }
  for (const composite_settings& each : settings.composites) {
    const bool is_alike = as_flags(each.settings) == as_flags(settings.defaults);
    lines.push_back(fmt::format("  for {} of {}: {}", printable(each.name),
                                printable(fmt::format("{}", fmt::join(each.legs, ", "))),
                                is_alike ? "the same" : as_flags(each.settings)));
    if (!is_alike) add_window(each.settings);
  }
  if (const std::size_t more = lines.size() - std::min(lines.size(), most_lines); more > 0) {
    lines.resize(most_lines);
    lines.push_back(fmt::format("  and {} more", more));
  }
  return lines;
}

}  // namespace tickfit
