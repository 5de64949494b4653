#include "adapters/settings/engine_config.hpp"

#include "adapters/settings/alert_config.hpp"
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

std::vector<std::string> resolve_patterns(const setting_list& given) {
  const setting* const last = given.find("symbols");
  if (last == nullptr) return engine_settings{}.symbols;
  return last->value.empty() ? std::vector<std::string>{} : symbols_in(given.items("symbols"));
}

void resolve_weights(const setting_list::section& table, const setting_list& merged, composite_settings& spread) {
  const setting_list& own = table.settings;
  const setting* const weights = own.find("weights");
  if (weights == nullptr)
    throw usage_error(table.origin + R"(: a spread needs weights, such as [1, -1] or "estimated")");
  spread.kind = weights->value == "estimated" ? composite::hedged_spread : composite::spread;
  if (spread.kind == composite::spread) {
    if (own.find("hedge_window") != nullptr) own.find("hedge_window")->refuse(R"(needs weights = "estimated")");
    if (!weights->value.empty() && is_letter(weights->value.front()))
      weights->refuse(R"(must be a number for each leg, or "estimated")");
    for (const setting& weight : own.items("weights"))
      spread.weights.push_back(weight.number(-max_magnitude, max_magnitude));
    return;
  }
  const setting* const window = merged.find("hedge_window");
  spread.hedge_window = window != nullptr ? steps_in(*window, spread.settings.step, min_samples, max_window)
                                          : spread.settings.window.value_or(default_window(spread.settings));
}

/// The [spreads] and [groups] tables, and each --group as such a table; it replaces one of its name.
std::vector<setting_list::section> composite_tables(const setting_list& given) {
  std::vector<setting_list::section> tables = given.sections("spreads");
  std::ranges::copy(given.sections("groups"), std::back_inserter(tables));
  for (const setting& group : given.all("group")) {
    const std::size_t equals = group.value.find('=');
    if (equals == std::string::npos) group.refuse("must be NAME=A,B");
    setting_list::section table{"groups", group.value.substr(0, equals), group.origin, {}};
    table.settings.add({"legs", group.value.substr(equals + 1), group.origin});
    std::erase_if(tables, [&](const auto& each) { return each.kind == table.kind && each.name == table.name; });
    tables.push_back(table);
  }
  return tables;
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

composite_settings resolve_composite(const setting_list& given, const setting_list::section& table,
                                     const input_traits& input) {
  if (!valid_symbol(table.name)) throw usage_error(table.origin + ": a name must be 1 to 128 bytes of UTF-8");
  const setting_list merged = given.with(table.settings);
  composite_settings made{table.name, symbols_in(table.settings.items("legs")), resolve_series(merged, input)};
  if (const setting* const age = merged.find("max_age"))
    made.max_age = steps_in(*age, made.settings.step, 0, longest_max_gap);
  if (table.kind == "spreads") resolve_weights(table, merged, made);
  if (made.kind == composite::group && merged.find("fit") == nullptr) made.settings.fits = default_fits(2);
  const std::vector<std::string> asked = made.settings.fits;
  made.settings = for_dimension(made.settings, made.dimension());
  try {
    made.check();
  } catch (const std::invalid_argument& error) {
    throw usage_error(fmt::format("{}: {}", table.origin, printable(error.what(), longest_message)));
  }
  if (made.settings.fits.empty()) {
    throw usage_error(fmt::format("{}: none of the fits {} applies to {}; linear takes groups of 2 to 8, invariant 1 "
                                  "or 2 series, drift as many as its formula has parts, and the rest one",
                                  table.origin, fmt::join(asked, ","), printable(table.name)));
  }
  return made;
}

series_settings resolve_symbol_series(const setting_list& given, const input_traits& input) {
  series_settings settings = for_dimension(resolve_series(given, input), 1);
  try {
    settings.check();
  } catch (const std::invalid_argument& error) {
    throw usage_error(error.what());
  }
  return settings;
}

/// A rule that no series has the fit for would never fire.
void refuse_idle_rules(const setting_list& given, const engine_settings& settings) {
  const auto refuse_unless = [](const setting_list& own, const auto& applies) {
    for (const setting& text : own.all("alert")) {
      if (!text.value.empty() && !applies(resolve_rule(text))) text.refuse("no series has that fit; add it to --fit");
    }
  };
  const auto applies = [&settings](const alert_rule& rule) {
    const auto has_it = [&rule](const series_settings& each) { return std::ranges::count(each.alert_rules, rule) > 0; };
    return has_it(settings.defaults) || std::ranges::any_of(settings.rules, has_it, &symbol_rule::settings) ||
           std::ranges::any_of(settings.composites, has_it, &composite_settings::settings);
  };
  refuse_unless(given, applies);
  if (const setting* const last = given.find("alert"); last != nullptr && last->is_flag()) return;  // flags win
  for (const std::string_view kind : {"series", "spreads", "groups"}) {
    for (const auto& table : given.sections(kind)) refuse_unless(table.settings, applies);
  }
}

}  // namespace

engine_settings resolve_engine(const setting_list& given, const input_traits& input) {
  engine_settings settings;
  settings.max_symbols = resolve_max_symbols(given);
  settings.symbols = resolve_patterns(given);
  settings.defaults = resolve_symbol_series(given, input);
  for (const auto& table : given.sections("series"))
    settings.rules.push_back({table.name, resolve_symbol_series(given.with(table.settings), input)});
  for (const auto& table : composite_tables(given))
    settings.composites.push_back(resolve_composite(given, table, input));
  if (settings.symbols.empty() && settings.composites.empty())
    given.find("symbols")->refuse("with no spread or group either, there is nothing to estimate");
  for (const setting& fit : given.items("fit")) {
    const auto has_it = [&fit](const composite_settings& each) {
      return std::ranges::count(each.settings.fits, fit.value) > 0;
    };
    if (std::ranges::count(settings.defaults.fits, fit.value) == 0 && std::ranges::none_of(settings.composites, has_it))
      fit.refuse("needs a group, such as --group NAME=A,B");
  }
  refuse_idle_rules(given, settings);
  return settings;
}

symbol_choice resolve_symbols(const setting_list& given) {
  engine_settings settings;
  settings.symbols = resolve_patterns(given);
  for (const auto& table : composite_tables(given))
    settings.composites.push_back({table.name, symbols_in(table.settings.items("legs")), {}});
  return settings.chosen_symbols();
}

std::size_t resolve_max_symbols(const setting_list& given) {
  constexpr std::size_t most = 1'000'000;
  return given.count("max_symbols", default_max_symbols, 1, most);
}

std::size_t resolve_threads(const setting_list& given, std::size_t otherwise) {
  constexpr std::size_t most = 256;
  return given.count("threads", std::clamp<std::size_t>(otherwise, 1, most), 1, most);
}

std::vector<std::string> in_words(const engine_settings& settings) {
  constexpr std::size_t most_lines = 9;
  std::vector<std::string> lines{settings.defaults.fits.empty() ? "settings:"
                                                                : "settings: " + as_flags(settings.defaults)};
  for (const symbol_rule& rule : settings.rules)
    lines.push_back(fmt::format("  for {}: {}", printable(rule.pattern), as_flags(rule.settings)));
  for (const composite_settings& each : settings.composites) {
    lines.push_back(fmt::format("  for {} of {}: {}", printable(each.name),
                                printable(fmt::format("{}", fmt::join(each.legs, ", "))), as_flags(each.settings)));
  }
  if (const std::size_t more = lines.size() - std::min(lines.size(), most_lines); more > 0) {
    lines.resize(most_lines);
    lines.push_back(fmt::format("  and {} more", more));
  }
  return lines;
}

}  // namespace tickfit
