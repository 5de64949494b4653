#include "engine/stage_recipes.hpp"

#include "tickfit/engine/snapshot.hpp"

#include <array>
#include <charconv>

namespace tickfit {
namespace {

/// The shortest text that gives the number back.
std::string exact_text(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

/// Its size comes first, since a symbol may hold any separator.
std::string sized_text(std::string_view text) {
  return std::to_string(text.size()) + ':' + std::string(text);
}

template <class Count> std::string recipe_field(std::string_view key, Count count) {
  return ' ' + std::string(key) + '=' + std::to_string(count);
}

std::string recipe_of_legs(const composite_settings& made) {
  static constexpr auto kinds = std::to_array<std::string_view>({" group", " spread", " hedged"});
  std::string recipe(kinds[static_cast<std::size_t>(made.kind)]);
  for (const std::string& leg : made.legs) recipe += " leg=" + sized_text(leg);
  if (made.kind != composite::spread) return recipe;
  for (const double weight : made.weights) recipe += " weight=" + exact_text(weight);
  return recipe;
}

}  // namespace

/// Stored windows are found by this text, so a change to it needs a migration.
std::string sample_recipe(const series_settings& settings, const composite_settings* legs) {
  static constexpr auto transforms =
      std::to_array<std::string_view>({"level", "log", "log_return", "absolute_return", "velocity"});
  std::string recipe(transforms[static_cast<std::size_t>(settings.transform)]);
  recipe += recipe_field("step_ns", settings.step.value_or(duration::zero()).count());
  if (settings.transform == transform::velocity) recipe += " dt=" + exact_text(settings.step_length());
  if (settings.hours) recipe += " hours=" + sized_text(settings.hours->usual_week());
  if (!settings.hours && settings.days && settings.by_session())
    recipe += " days=" + sized_text(settings.days->usual_week());
  return legs != nullptr ? recipe + recipe_of_legs(*legs) : recipe;
}

stage_recipes::stage_recipes(const series_info& series) : samples(sample_recipe(*series.settings, series.composite)) {
  const series_settings& settings = *series.settings;
  const composite_settings* const legs = series.composite;
  const std::string days = " days=" + (settings.days ? sized_text(settings.days->usual_week()) : "");
  const std::string clock = recipe_field("bars", int{settings.bars}) + recipe_field("max_gap", settings.max_gap);
  const std::string hedge = recipe_field("hedge_window", legs != nullptr ? legs->hedge_window : 0);
  const std::size_t max_age = legs != nullptr ? legs->max_age.value_or(settings.max_gap) : 0;
  const bool forecasts = best_for(role::forecast, series.fits) && settings.transform != transform::velocity;
  const std::string model = days + clock + hedge + " dt=" + exact_text(settings.dt) + " unit=" + settings.unit +
                            recipe_field("forecasts", int{forecasts || best_for(role::risk, series.fits)}) +
                            " horizon=" + std::string(settings.context(min_samples, 1).option("volatility.horizon")) +
                            " benchmark=" + sized_text(settings.benchmark());

  sampler = "sampler" + clock + recipe_field("max_age", max_age);
  transform = "transform" + hedge;
  schedule = "schedule" + days + recipe_field("every", settings.every_session ? 0 : settings.every) +
             recipe_field("stagger", int{settings.stagger});
  // A refit that no sink wanted has solved only what alerts and marks read.
  refits = "refits" + recipe_field("interval", settings.refit) + recipe_field("marks", int{settings.mark.has_value()}) +
           recipe_field("reversion", int{settings.reversion_alert});
  for (const alert_rule& rule : settings.alert_rules) refits += " rule=" + rule.fit;
  marks = "marks" + recipe_field("interval_ns", settings.mark.value_or(duration::zero()).count());
  forecaster = "forecaster" + model;
  window = "window" + model + recipe_field("length", settings.window.value_or(0));
  for (const std::string& fit : settings.fits) window += " fit=" + fit;
  for (const auto& [key, value] : settings.options) window += ' ' + key + '=' + sized_text(value);
}

}  // namespace tickfit
