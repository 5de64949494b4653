#include "adapters/config/engine_config.hpp"

#include "adapters/mapping/symbol_table.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/format.h>

namespace tickfit {
namespace {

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

void resolve_weights(const setting_list::section& table, composite_settings& spread) {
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
  const setting* const window = own.find("hedge_window");
  spread.hedge_window = window != nullptr ? steps_in(*window, spread.settings.step, min_samples, max_window)
                                          : spread.settings.window.value_or(default_window(spread.settings));
}

composite_settings resolve_spread(const setting_list& given, const setting_list::section& table,
                                  const input_traits& input) {
  if (!valid_symbol(table.name)) throw usage_error(table.origin + ": a name must be 1 to 128 bytes of UTF-8");
  composite_settings made{table.name, symbols_in(table.settings.items("legs")),
                          resolve_series(given.with(table.settings), input)};
  if (const setting* const age = table.settings.find("max_age"))
    made.max_age = steps_in(*age, made.settings.step, 0, longest_max_gap);
  resolve_weights(table, made);
  try {
    made.check();
  } catch (const std::invalid_argument& error) {
    throw usage_error(fmt::format("{}: {}", table.origin, printable(error.what())));
  }
  return made;
}

}  // namespace

engine_settings resolve_engine(const setting_list& given, const input_traits& input) {
  engine_settings settings;
  settings.max_symbols = resolve_max_symbols(given);
  settings.symbols = resolve_patterns(given);
  settings.defaults = resolve_series(given, input);
  for (const auto& table : given.sections("series"))
    settings.rules.push_back({table.name, resolve_series(given.with(table.settings), input)});
  for (const auto& table : given.sections("spreads"))
    settings.composites.push_back(resolve_spread(given, table, input));
  if (settings.symbols.empty() && settings.composites.empty())
    given.find("symbols")->refuse("with no spread either, there is nothing to estimate");
  return settings;
}

symbol_choice resolve_symbols(const setting_list& given) {
  engine_settings settings;
  settings.symbols = resolve_patterns(given);
  for (const auto& table : given.sections("spreads"))
    settings.composites.push_back({table.name, symbols_in(table.settings.items("legs")), {}});
  return settings.chosen_symbols();
}

std::size_t resolve_max_symbols(const setting_list& given) {
  constexpr std::size_t most = 1'000'000;
  return given.count("max_symbols", default_max_symbols, 1, most);
}

std::vector<std::string> in_words(const engine_settings& settings) {
  constexpr std::size_t most_lines = 9;
  std::vector<std::string> lines{"settings: " + as_flags(settings.defaults)};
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
