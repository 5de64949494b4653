#include "adapters/settings/series_config.hpp"

#include "adapters/settings/formula.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <map>
#include <utility>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

constexpr double smallest_positive = 1 / max_magnitude;

bool is_duration(const setting_list& config, const key_spec& key) {
  return read_duration(config.value(key).value).has_value();
}

/// One second, unless the ticks are so far apart that nearly every sample would repeat the last.
duration step_for(const input_traits& input) {
  static constexpr auto round_steps = std::to_array<duration>({6h, 1h, 30min, 15min, 5min, 1min, 30s, 10s});
  if (input.median_gap > 1s && input.median_gap == input.shortest_gap) return std::min(input.median_gap, longest_step);
  const auto* const fitting =
      std::ranges::find_if(round_steps, [&](duration step) { return step <= input.median_gap; });
  return fitting == round_steps.end() ? 1s : *fitting;
}

/// Whether a step suits the settings that are given as lengths of time.
bool divides_lengths(duration step, const setting_list& config) {
  const auto holds = [&](const steps_key* key) {
    const std::optional<duration> length = read_duration(config.value(*key).value);
    return !length || (*length % step == 0s && std::cmp_greater_equal(*length / step, key->least));
  };
  return std::ranges::all_of(
      std::array{&keys().window, &keys().every, &keys().max_gap, &keys().max_age, &keys().hedge_window}, holds);
}

std::optional<duration> resolve_step(const setting_list& config, const input_traits& input) {
  if (const setting* const step = config.find(keys().step)) {
    if (step->value == "tick") return std::nullopt;
    if (!read_duration(step->value))
      step->refuse("must be tick, or a length of time with a unit (ns, us, ms, s, m, h or d), such as 1s");
    return step->length(1ns, longest_step);
  }
  if (config.has(keys().dt)) return std::nullopt;
  const bool wants_clock = is_duration(config, keys().window) || is_duration(config, keys().every);
  if (!config.get(keys().bars, input.bars)) return divides_lengths(step_for(input), config) ? step_for(input) : 1s;
  const bool intraday = input.median_gap > 0s && input.median_gap < 20h;
  return wants_clock && intraday ? std::optional{input.median_gap} : std::nullopt;
}

/// A number is kept in its shortest form, so that 1/4 and 0.25 are the same setting.
std::string option_text(const option_declaration& option, const setting& text) {
  if (!option.text_form.empty()) return text.value;
  if (option.numbers == number_range::none || text.value.empty() || is_letter(text.value.front()))
    return std::string(option.words[text.choice(option.words)]);
  const double least = option.numbers == number_range::any ? -max_magnitude : smallest_positive;
  return fmt::format("{}", text.number(least, max_magnitude));
}

/// As a length of time, if there is a clock.
std::string steps_text(const series_settings& settings, std::size_t count) {
  const auto steps = static_cast<duration::rep>(count);
  const bool timed = settings.step && *settings.step <= duration::max() / 4 / steps;
  return timed ? format_duration(*settings.step * steps) : std::to_string(count);
}

/// The trimmed text before `index`, and that after the `width` bytes there.
std::pair<std::string_view, std::string_view> split_at(std::string_view text, std::size_t index, std::size_t width) {
  if (index == std::string_view::npos) return {trimmed(text), {}};
  return {trimmed(text.substr(0, index)), trimmed(text.substr(index + width))};
}

}  // namespace

void key_parts::read_fit(const setting_list& config, const input_traits&, series_settings& settings) {
  if (config.has(keys().fit)) settings.fits = resolve_fits(config, keys().fit);
}

std::string key_parts::print_fit(const series_settings& settings) {
  return fmt::format(" --fit {}", fmt::join(settings.fits, ","));
}

void key_parts::read_step(const setting_list& config, const input_traits& input, series_settings& settings) {
  settings.step = resolve_step(config, input);
}

std::string key_parts::print_step(const series_settings& settings) {
  return " --step " + (settings.step ? format_duration(*settings.step) : "tick");
}

void key_parts::read_window(const setting_list& config, const input_traits&, series_settings& settings) {
  settings.window = default_window(settings);
  if (const setting* const window = config.find(keys().window))
    settings.window = window->value == "all" ? std::nullopt : std::optional{keys().window.read(*window, settings.step)};
}

std::string key_parts::print_window(const series_settings& settings) {
  return " --window " + (settings.window ? steps_text(settings, *settings.window) : "all");
}

void key_parts::read_every(const setting_list& config, const input_traits& input, series_settings& settings) {
  if (config.get(keys().bars, input.bars)) settings.every = 1;
  if (const setting* const every = config.find(keys().every)) settings.every = keys().every.read(*every, settings.step);
}

std::string key_parts::print_every(const series_settings& settings) {
  return settings.window ? " --every " + steps_text(settings, settings.every) : "";
}

void key_parts::read_dt(const setting_list& config, const input_traits&, series_settings& settings) {
  const setting* const dt = config.find(keys().dt);
  const setting* const unit = config.find(keys().unit);
  for (const setting* const each : {dt, unit}) {
    if (each != nullptr && settings.step) each->refuse("needs --step tick; on a clock, rates are per second");
  }
  if (dt != nullptr) {
    settings.dt = dt->number(smallest_positive, max_magnitude);
    settings.unit = "unit";
  }
  if (unit == nullptr) return;
  if (!valid_symbol(unit->value)) unit->refuse("must be a short name");
  settings.unit = unit->value;
}

std::string key_parts::print_dt(const series_settings& settings) {
  const series_settings defaults;
  if (settings.unit == defaults.unit && settings.dt == defaults.dt) return {};
  return fmt::format(" --dt {} --unit {}", settings.dt, printable(settings.unit));
}

void key_parts::read_max_gap(const setting_list& config, const input_traits&, series_settings& settings) {
  if (const setting* const gap = config.find(keys().max_gap))
    settings.max_gap = keys().max_gap.read(*gap, settings.step);
}

std::string key_parts::print_max_gap(const series_settings& settings) {
  return settings.max_gap == series_settings{}.max_gap ? "" : fmt::format(" --max-gap {}", settings.max_gap);
}

void key_parts::read_alert(const setting_list& config, const input_traits&, series_settings& settings) {
  for (const setting& rule : config.all(keys().alert)) {
    if (!rule.value.empty()) settings.alert_rules.push_back(resolve_rule(rule));
  }
}

std::string key_parts::print_alert(const series_settings& settings) {
  std::string flags;
  for (const alert_rule& rule : settings.alert_rules) {
    flags += fmt::format(" --alert '{0}: {1}{2}.{3}{1} {4} {5} until {6}'", rule.name, rule.absolute ? "|" : "",
                         rule.fit, rule.parameter, rule.above ? '>' : '<', rule.on, rule.off);
  }
  return flags;
}

void key_parts::read_mute(const setting_list& config, const input_traits&, series_settings& settings) {
  static constexpr auto kinds = std::to_array<std::string_view>({"reversion", "volatility", "none"});
  for (const setting& kind : config.items(keys().mute)) {
    const std::size_t index = kind.choice(kinds);
    if (index == 0) settings.reversion_alert = false;
    if (index == 1) settings.volatility_alert = false;
  }
}

std::string key_parts::print_mute(const series_settings& settings) {
  return fmt::format("{}{}", settings.reversion_alert ? "" : " --mute reversion",
                     settings.volatility_alert ? "" : " --mute volatility");
}

void key_parts::read_options(const setting_list& config, const input_traits&, series_settings& settings) {
  for (const fit_option_key& key : fit_option_keys()) {
    if (const setting* const text = config.find(key)) settings.options[key.name] = option_text(*key.option, *text);
  }
}

std::string key_parts::print_options(const series_settings& settings) {
  std::string flags;
  for (const auto& [key, value] : settings.options) {
    const bool plain = value.find_first_of(" *?()<>&|!^") == std::string::npos;
    flags += fmt::format(" --set {2}{0}={1}{2}", key, printable(value, max_formula_bytes), plain ? "" : "'");
  }
  return flags;
}

alert_rule resolve_rule(const setting& text) {
  constexpr std::string_view until = "until";
  const auto [name, condition] = split_at(text.value, text.value.find(':'), 1);
  const std::size_t sign = condition.find_first_of("<>");
  auto [watched, levels] = split_at(condition, sign, 1);
  const bool absolute = watched.size() > 2 && watched.front() == '|' && watched.back() == '|';
  if (absolute) watched = watched.substr(1, watched.size() - 2);
  const auto [fit, member] = split_at(watched, watched.find('.'), 1);
  const auto [on, off] = split_at(levels, levels.find(until), until.size());
  if (member.empty() || on.empty() || on.front() == '=' || (off.empty() && on != levels))
    text.refuse("must be like 'wide: |ou.z| > 2.5 until 1' or 'quick: ou.half_life < 30'");
  const auto level = [&text](std::string_view part) { return text.part(part).number(-max_magnitude, max_magnitude); };
  return {printable(name),
          printable(fit),
          printable(member),
          condition[sign] == '>',
          absolute,
          level(on),
          level(off.empty() ? on : off)};
}

std::size_t default_window(const series_settings& settings) noexcept {
  constexpr std::size_t on_clock = 3600;
  constexpr std::size_t without_clock = 1000;
  return settings.step ? on_clock : without_clock;
}

std::vector<std::string> resolve_fits(const setting_list& config, const key_spec& key) {
  std::vector<std::string_view> names;
  for (const fit_declaration& fit : all_fits()) names.push_back(fit.name);
  std::vector<std::string> fits;
  for (const setting& item : config.items(key)) {
    const std::string_view name = names[item.choice(names)];
    if (std::ranges::count(fits, name) == 0) fits.emplace_back(name);
  }
  return fits;
}

series_settings resolve_series(const setting_list& config, const input_traits& input) {
  series_settings settings;
  settings.compile_formula = compile_formula;
  settings.bars = input.bars;
  for (const any_key* const key : all_keys()) {
    if (key->binding.read) key->binding.read(config, input, settings);
  }
  return settings;
}

std::string as_flags(const series_settings& settings) {
  std::multimap<int, std::string> ranked;
  for (const any_key* const key : all_keys()) {
    if (key->binding.print) ranked.emplace(key->binding.print_rank, key->binding.print(settings));
  }
  std::string flags;
  for (const auto& [rank, text] : ranked) flags += text;
  return flags.substr(1);
}

}  // namespace tickfit
