#include "adapters/settings/series_config.hpp"

#include "adapters/settings/alert_config.hpp"
#include "adapters/settings/trading_hours.hpp"
#include "adapters/settings/formula.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

constexpr double smallest_positive = 1 / max_magnitude;

bool is_duration(const setting* given) {
  return given != nullptr && read_duration(given->value).has_value();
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
bool divides_lengths(duration step, const setting_list& given) {
  const auto holds = [&](std::string_view key, duration::rep least) {
    const std::optional<duration> length = read_duration(given.text(key));
    return !length || (*length % step == 0s && *length / step >= least);
  };
  return holds("window", min_samples) && holds("every", 1) && holds("max_gap", 1) && holds("max_age", 0) &&
         holds("hedge_window", min_samples);
}

std::optional<duration> resolve_step(const setting_list& given, const input_traits& input) {
  if (const setting* const step = given.find("step")) {
    if (step->value == "tick") return std::nullopt;
    if (!is_duration(step))
      step->refuse("must be tick, or a length of time with a unit (ns, us, ms, s, m, h or d), such as 1s");
    return step->length(1ns, longest_step);
  }
  if (given.find("dt") != nullptr) return std::nullopt;
  const bool wants_clock = is_duration(given.find("window")) || is_duration(given.find("every"));
  if (!given.on("bars", input.bars)) return divides_lengths(step_for(input), given) ? step_for(input) : 1s;
  const bool intraday = input.median_gap > 0s && input.median_gap < 20h;
  return wants_clock && intraday ? std::optional{input.median_gap} : std::nullopt;
}

void resolve_time_unit(const setting_list& given, series_settings& settings) {
  const setting* const dt = given.find("dt");
  const setting* const unit = given.find("unit");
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

fit_options resolve_fit_options(const setting_list& given) {
  fit_options options;
  for (const fit_declaration& fit : all_fits()) {
    for (const option_declaration& option : fit.options) {
      const setting* const value = given.find(fmt::format("{}.{}", fit.name, option.name));
      if (value == nullptr) continue;
      if (!option.text_form.empty()) {
        options[value->key] = value->value;
        continue;
      }
      const bool numeric =
          option.numbers != number_range::none && !value->value.empty() && !is_letter(value->value.front());
      options[value->key] =
          numeric ? fmt::format("{}",
                                value->number(option.numbers == number_range::any ? -max_magnitude : smallest_positive,
                                              max_magnitude))
                  : std::string(option.words[value->choice(option.words)]);
    }
  }
  return options;
}

}  // namespace

std::size_t steps_in(const setting& given, std::optional<duration> step, std::size_t least, std::size_t most) {
  const std::optional<duration> length = read_duration(given.value);
  if (!length) {
    if (double ignored = 0; !read_number(given.value, '.', ignored))
      given.refuse("must be a count of steps, or a length of time such as 1h");
    return given.count(least, most);
  }
  if (!step) given.refuse("with --step tick there is no clock; give a count of samples, or a --step such as 1d");
  const auto steps = static_cast<std::size_t>(*length / *step);
  const std::size_t valid = std::clamp(steps, least, most);
  if (valid != steps || *length % *step != 0s) {
    given.refuse(fmt::format("must be {} to {} whole steps of {}; the nearest is {}", least, most,
                             format_duration(*step), format_duration(*step * static_cast<duration::rep>(valid))));
  }
  return steps;
}

std::size_t default_window(const series_settings& settings) noexcept {
  constexpr std::size_t on_clock = 3600;
  constexpr std::size_t without_clock = 1000;
  return settings.step ? on_clock : without_clock;
}

std::vector<std::string> resolve_fits(const setting_list& given, std::string_view key) {
  std::vector<std::string_view> names;
  for (const fit_declaration& fit : all_fits()) names.push_back(fit.name);
  std::vector<std::string> fits;
  for (const setting& item : given.items(key)) {
    const std::string_view name = names[item.choice(names)];
    if (std::ranges::count(fits, name) == 0) fits.emplace_back(name);
  }
  return fits;
}

series_settings resolve_series(const setting_list& given, const input_traits& input) {
  series_settings settings;
  if (given.find("fit") != nullptr) settings.fits = resolve_fits(given, "fit");
  settings.options = resolve_fit_options(given);
  settings.compile_formula = compile_formula;
  settings.bars = given.on("bars", input.bars);
  settings.stagger = given.on("stagger");
  settings.transform = given.choice<transform>("transform", transform_names).value_or(settings.transform);
  settings.step = resolve_step(given, input);
  resolve_time_unit(given, settings);

  resolve_alerts(given, settings);
  settings.hours = resolve_hours(given);
  settings.window = default_window(settings);
  if (const setting* const window = given.find("window")) {
    settings.window = window->value == "all" ? std::nullopt
                                             : std::optional{steps_in(*window, settings.step, min_samples, max_window)};
  }
  if (settings.bars) settings.every = 1;
  if (const setting* const every = given.find("every")) settings.every = steps_in(*every, settings.step, 1, UINT32_MAX);
  if (const setting* const gap = given.find("max_gap"))
    settings.max_gap = steps_in(*gap, settings.step, 1, longest_max_gap);
  return settings;
}

std::string as_flags(const series_settings& settings) {
  const series_settings defaults;
  const auto steps = [&settings](std::size_t count) {
    const bool timed = settings.step && *settings.step <= duration::max() / 4 / static_cast<duration::rep>(count);
    return timed ? format_duration(*settings.step * static_cast<duration::rep>(count)) : std::to_string(count);
  };
  std::string flags = fmt::format("--fit {} --step {} --window {}", fmt::join(settings.fits, ","),
                                  settings.step ? format_duration(*settings.step) : "tick",
                                  settings.window ? steps(*settings.window) : "all");
  if (settings.window) flags += " --every " + steps(settings.every);
  if (settings.bars) flags += " --bars";
  if (settings.stagger) flags += " --stagger";
  if (settings.transform != defaults.transform)
    flags += fmt::format(" --transform {}", transform_names[static_cast<std::size_t>(settings.transform)]);
  if (settings.unit != defaults.unit || settings.dt != defaults.dt)
    flags += fmt::format(" --dt {} --unit {}", settings.dt, printable(settings.unit));
  if (settings.max_gap != defaults.max_gap) flags += fmt::format(" --max-gap {}", settings.max_gap);
  for (const auto& [key, value] : settings.options) {
    const bool plain = value.find_first_of(" *?()<>&|!^") == std::string::npos;
    flags += fmt::format(" --set {2}{0}={1}{2}", key, printable(value, max_formula_bytes), plain ? "" : "'");
  }
  return flags + alerts_as_flags(settings);
}

}  // namespace tickfit
