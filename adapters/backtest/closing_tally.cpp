#include "adapters/backtest/closing_tally.hpp"

#include "adapters/text/strings.hpp"

#include <fmt/format.h>

namespace tickfit {

void closing_tally::take(std::size_t variant_place, const solve_result& closing) {
  if (variant_place == 0) names_.emplace(closing.series);
  any_moves_ = any_moves_ || std::ranges::count(closing.estimates, status::flat, &estimate::status) == 0;
  tally& own = tallies_[variant_place];
  const std::optional<std::size_t> window = closing.settings->window;
  own.any_full = own.any_full || (window && closing.samples >= *window);
  if (closing.samples <= own.most_samples) return;
  own.most_samples = closing.samples;
  own.window = window;
}

std::string closing_tally::without_samples(std::span<const std::string> symbols,
                                           std::span<const std::string> explained) const {
  constexpr std::size_t most_named = 20;
  const engine_settings& settings = variants_.front().settings;
  const symbol_choice choice = settings.chosen_symbols();
  std::set<std::string> absent;
  for (const std::string& each : symbols) {
    if (!each.empty() && choice.has_series(each) && !settings.settings_for(each).fits.empty()) absent.insert(each);
  }
  for (const composite_settings& each : settings.composites) absent.insert(each.name);
  for (const std::string& each : explained) absent.erase(each);
  std::erase_if(absent, [this](const std::string& name) { return names_.contains(name); });
  if (absent.empty()) return {};
  std::vector<std::string> named;
  for (const std::string& each : absent) {
    if (named.size() < most_named) named.push_back(printable(each));
  }
  return fmt::format("no sample of {}{}: {} rows were all skipped, or too few to close a step", fmt::join(named, ", "),
                     absent.size() > named.size() ? fmt::format(" and {} more", absent.size() - named.size()) : "",
                     absent.size() == 1 ? "its" : "their");
}

std::string closing_tally::window_fault() const {
  const auto unfilled = std::ranges::find_if(tallies_, [](const tally& each) { return !each.any_full; });
  if (unfilled == tallies_.end()) return {};
  const std::string label = variants_[static_cast<std::size_t>(unfilled - tallies_.begin())].label();
  const std::optional<std::size_t> window = unfilled->window;
  std::string fault = "a window of all samples is solved only at the end, so it forecasts nothing";
  if (unfilled->most_samples == 0) {
    fault = "no series has a sample";
  } else if (window) {
    fault = fmt::format("the window of {} never fills: the longest series has {}", counted(*window, "sample"),
                        with_commas(unfilled->most_samples));
  }
  if (variants_.size() == 1) return fault;
  return fmt::format("with {} {}. A sweep is scored from when every window is full, so leave that one out", label,
                     fault);
}

}  // namespace tickfit
