#include "tickfit/engine/settings.hpp"

#include "engine/alert_watch.hpp"
#include "engine/volatility_stage.hpp"
#include "tickfit/core/glob.hpp"

#include <algorithm>
#include <stdexcept>

namespace tickfit {
namespace {

void require(bool holds, const std::string& message) {
  if (!holds) throw std::invalid_argument(message);
}

void check_option(std::string_view key) {
  const std::size_t dot = key.find('.');
  const fit_declaration* const owner = find_fit(key.substr(0, dot));
  require(owner != nullptr && dot != std::string_view::npos &&
              std::ranges::count(owner->options, key.substr(dot + 1), &option_declaration::name) > 0,
          "no fit has the option " + std::string(key));
}

}  // namespace

std::string_view series_settings::benchmark() const {
  const auto takes_one = [](const std::string& name) {
    return find_fit(name) != nullptr && find_fit(name)->has(role::risk);
  };
  return std::ranges::any_of(fits, takes_one) ? context(min_samples, 1).option("volatility.benchmark")
                                              : std::string_view{};
}

fit_context series_settings::context(std::size_t samples, std::size_t dimension) const noexcept {
  fit_context made{
      {samples, step_length(), bars, transform == transform::velocity, dimension}, options, compile_formula};
  if (transform != transform::level)
    made.samples = takes_differences(transform) ? sample_kind::change : sample_kind::logarithm;
  return made;
}

void series_settings::check(std::size_t dimension) const {
  require(!step || (*step > duration::zero() && *step <= longest_step), "step must be from 1 ns to 31 days");
  require(!mark || (*mark >= duration::zero() && *mark <= longest_step), "mark must be from 0 to 31 days");
  require(dt > 0 && usable(dt), "dt must be a positive number");
  const std::size_t shortest = bars ? min_bars : min_samples;
  require(!window || (*window >= shortest && *window <= max_window),
          "window must hold " + std::to_string(shortest) + " to " + std::to_string(max_window) + " samples");
  require(every >= 1 && every <= UINT32_MAX, "every must be from 1 to " + std::to_string(UINT32_MAX) + " steps");
  require(refit >= 1 && refit <= max_window, "refit must be from 1 to " + std::to_string(max_window) + " samples");
  require(refit == 1 || bars, "refit is for bars; for ticks, every spaces the solves");
  require(max_gap >= 1 && max_gap <= longest_max_gap,
          "max_gap must be from 1 to " + std::to_string(longest_max_gap) + " steps");
  for (const auto& option : options) check_option(option.first);
  for (const std::string& name : fits) {
    const fit_declaration* const declaration = find_fit(name);
    require(declaration != nullptr, "there is no fit called " + name);
    require(std::ranges::count(fits, name) == 1, "the fit " + name + " is listed twice");
    require(declaration->takes(dimension),
            "the fit " + name + " does not apply to a series of dimension " + std::to_string(dimension));
    declaration->make(context(min_samples, dimension));
    if (declaration->check != nullptr) declaration->check(context(min_samples, dimension));
  }
  static_cast<void>(volatility_stage::options_of(*this, false));
  alert_watch::check(*this, dimension);
}

void engine_settings::check() const {
  defaults.check();
  for (const symbol_rule& rule : rules) rule.settings.check();
  const std::vector<std::string> legs = chosen_symbols().legs;
  for (const composite_settings& each : composites) {
    each.check();
    require(!std::ranges::binary_search(legs, each.name) &&
                std::ranges::count(composites, each.name, &composite_settings::name) == 1,
            each.name + " is the name of a leg, of a benchmark, or of two series; legs and benchmarks are symbols");
    require(legs.size() <= max_symbols, "max_symbols leaves no room for the legs of " + each.name);
  }
}

void composite_settings::check() const {
  const std::size_t most = kind == composite::hedged_spread ? max_hedged_legs : max_legs;
  require(legs.size() >= 2 && legs.size() <= most, name + " must have 2 to " + std::to_string(most) + " legs");
  require(std::ranges::all_of(
              legs, [this](const std::string& leg) { return leg != name && std::ranges::count(legs, leg) == 1; }),
          "the legs of " + name + " must differ from each other and from its name");
  require(kind != composite::spread || (weights.size() == legs.size() && std::ranges::all_of(weights, usable)),
          name + " must have a weight for each leg");
  require(hedge_window >= min_samples && hedge_window <= max_window,
          "the hedge_window of " + name + " is out of range");
  require(max_age.value_or(0) <= longest_max_gap, "the max_age of " + name + " is out of range");
  settings.check(dimension());
}

const series_settings& engine_settings::settings_for(std::string_view symbol) const noexcept {
  auto rule = std::ranges::find(rules, symbol, &symbol_rule::pattern);
  if (rule == rules.end())
    rule =
        std::ranges::find_if(rules, [symbol](const symbol_rule& each) { return glob_matches(each.pattern, symbol); });
  return rule == rules.end() ? defaults : rule->settings;
}

symbol_choice engine_settings::chosen_symbols() const {
  symbol_choice choice{symbols, {}};
  const auto add_benchmark = [&choice](const series_settings& series) {
    if (series.benchmark().empty()) return;
    choice.legs.emplace_back(series.benchmark());
    choice.has_benchmark = true;
  };
  add_benchmark(defaults);
  for (const symbol_rule& rule : rules) add_benchmark(rule.settings);
  for (const composite_settings& each : composites) {
    choice.legs.insert(choice.legs.end(), each.legs.begin(), each.legs.end());
    add_benchmark(each.settings);
  }
  std::ranges::sort(choice.legs);
  choice.legs.erase(std::ranges::unique(choice.legs).begin(), choice.legs.end());
  return choice;
}

}  // namespace tickfit
