#include "adapters/settings/series_config.hpp"

#include "adapters/settings/formula.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <map>
#include <sstream>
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
      std::array{&keys().window, &keys().every, &keys().refit, &keys().max_gap, &keys().max_age, &keys().hedge_window},
      holds);
}

/// Intraday bars have a clock of their own length, unless they are uneven, as bars of a fixed volume are.
std::optional<duration> step_for_bars(const setting_list& config, const input_traits& input) {
  constexpr duration nearly_a_day = 20h;
  if (!input.timed || input.median_gap <= 0s || input.median_gap >= nearly_a_day) return std::nullopt;
  const bool even = input.median_gap % input.shortest_gap == 0s;
  if (even && divides_lengths(input.shortest_gap, config)) return input.shortest_gap;
  const bool wants_clock = is_duration(config, keys().window) || is_duration(config, keys().every);
  return wants_clock ? std::optional{input.median_gap} : std::nullopt;
}

std::optional<duration> resolve_step(const setting_list& config, const input_traits& input) {
  constexpr duration under_a_week = 24h * 5;
  if (const setting* const step = config.find(keys().step)) {
    if (step->value == "tick") return std::nullopt;
    if (step->value == "session") return session_step;
    if (!read_duration(step->value))
      step->refuse("must be tick, session, or a length of time with a unit (ns, us, ms, s, m, h or d), such as 1s");
    return step->length(1ns, longest_step);
  }
  if (input.daily && input.median_gap < under_a_week) return session_step;
  if (config.has(keys().dt)) return std::nullopt;
  if (config.get(keys().bars, input.bars)) return step_for_bars(config, input);
  return divides_lengths(step_for(input), config) ? step_for(input) : 1s;
}

/// Bars have no price for a missing step, so only a short run of those is bridged. A night is always a break.
std::size_t default_max_gap(const series_settings& settings) noexcept {
  constexpr duration longest_bridged = 30min;
  const std::size_t usual = series_settings{}.max_gap;
  if (!settings.bars || !settings.step || *settings.step >= session_step) return usual;
  return std::clamp<std::size_t>(static_cast<std::size_t>(longest_bridged / *settings.step), 1, usual);
}

input_traits pinned_traits(const setting& text) {
  input_traits input;
  std::istringstream numbers(text.value);
  numbers >> input.bars >> input.daily >> input.weekends >> input.timed;
  for (duration* const length : {&input.median_gap, &input.shortest_gap, &input.session_length}) {
    duration::rep count = 0;
    numbers >> count;
    *length = duration{count};
  }
  if (!numbers || (input.median_gap > 0s && input.shortest_gap <= 0s)) text.refuse("is damaged");
  return input;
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
  const bool timed = settings.step && !settings.by_session() && *settings.step <= duration::max() / 4 / steps;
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
  settings.bars = config.get(keys().bars, input.bars || settings.by_session());
}

std::string key_parts::print_step(const series_settings& settings) {
  if (settings.by_session()) return " --step session";
  return " --step " + (settings.step ? format_duration(*settings.step) : "tick");
}

void key_parts::read_window(const setting_list& config, const input_traits&, series_settings& settings) {
  // Bars that are given their own clock are as many as they would be without one.
  series_settings counted = settings;
  if (settings.bars && !config.has(keys().step)) counted.step.reset();
  settings.window = default_window(counted);
  const setting* const window = config.find(keys().window);
  if (window == nullptr) return;
  // Only bars may have a window shorter than a hedge needs.
  const steps_key& allowed = settings.bars ? keys().window : keys().hedge_window;
  settings.window = window->value == "all" ? std::nullopt : std::optional{allowed.read(*window, settings.step)};
}

std::string key_parts::print_window(const series_settings& settings) {
  return " --window " + (settings.window ? steps_text(settings, *settings.window) : "all");
}

void key_parts::read_every(const setting_list& config, const input_traits&, series_settings& settings) {
  if (settings.bars || settings.by_session()) settings.every = 1;
  const setting* const every = config.find(keys().every);
  if (every == nullptr) return;
  settings.every_session = every->value == "session" && !settings.by_session();
  if (every->value != "session") settings.every = keys().every.read(*every, settings.step);
}

std::string key_parts::print_every(const series_settings& settings) {
  if (!settings.window) return {};
  return " --every " + (settings.every_session ? "session" : steps_text(settings, settings.every));
}

void key_parts::read_refit(const setting_list& config, const input_traits&, series_settings& settings) {
  constexpr std::size_t refits_in_a_window = 100;
  if (settings.bars && settings.window && !config.has(keys().every))
    settings.refit = std::max<std::size_t>(1, *settings.window / refits_in_a_window);
  if (const setting* const refit = config.find(keys().refit)) settings.refit = keys().refit.read(*refit, settings.step);
}

std::string key_parts::print_refit(const series_settings& settings) {
  return settings.window && settings.refit > 1 ? fmt::format(" --refit {}", settings.refit) : "";
}

void key_parts::read_max_gap(const setting_list& config, const input_traits&, series_settings& settings) {
  settings.max_gap = default_max_gap(settings);
  if (const setting* const gap = config.find(keys().max_gap))
    settings.max_gap = keys().max_gap.read(*gap, settings.step);
}

std::string key_parts::print_max_gap(const series_settings& settings) {
  return settings.max_gap == default_max_gap(settings) ? "" : fmt::format(" --max-gap {}", settings.max_gap);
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
  return settings.step && !settings.by_session() ? on_clock : without_clock;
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

void pin_traits(setting_list& config, const input_traits& input) {
  config.add({keys().history_traits.name,
              fmt::format("{:d} {:d} {:d} {:d} {} {} {}", input.bars, input.daily, input.weekends, input.timed,
                          input.median_gap.count(), input.shortest_gap.count(), input.session_length.count()),
              "--history"});
}

series_settings resolve_series(const setting_list& config, const input_traits& suggested) {
  const setting* const pinned = config.find(keys().history_traits);
  const input_traits input = pinned != nullptr ? pinned_traits(*pinned) : suggested;
  series_settings settings;
  settings.compile_formula = compile_formula;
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
