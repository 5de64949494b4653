#include "adapters/journal/backfill.hpp"

#include "adapters/journal/journal_events.hpp"
#include "tickfit/engine/engine.hpp"

namespace tickfit {
namespace {

struct unheard_sink final : estimate_sink {
  void take(const solve_result& /*solve*/) override {}
  [[nodiscard]] bool wants(std::uint64_t /*seq*/) override { return false; }
};

bool has_the_samples(const series_settings& before, const composite_settings* legs_before, const series_settings& after,
                     const composite_settings* legs_after) {
  return !before.fits.empty() && before.window >= after.window &&
         sample_recipe(before, legs_before) == sample_recipe(after, legs_after);
}

/// A series needs some fit to have a window.
void keep_sampling_only(series_settings& settings, std::size_t dimension) {
  if (dimension == 1 && !settings.fits.empty()) {
    settings.fits = {std::string(std::ranges::find_if(all_fits(), &fit_declaration::takes_few_bars)->name)};
    settings.options.clear();
  }
  settings.mark.reset();
  settings.reversion_alert = false;
  settings.volatility_alert = false;
  settings.alert_rules.clear();
}

}  // namespace

backfill::backfill(const engine_settings& before, const engine_settings& after, const symbol_set& known, event splits)
    : settings_(after), splits_(std::move(splits)) {
  const symbol_choice chosen_before = before.chosen_symbols();
  const symbol_choice chosen_after = after.chosen_symbols();
  for (const std::string& name : known) {
    const series_settings& now = after.settings_for(name);
    const bool was_kept =
        chosen_before.has_series(name) && has_the_samples(before.settings_for(name), nullptr, now, nullptr);
    if (chosen_after.has_series(name) && !now.fits.empty() && !was_kept) series_.insert(name);
  }
  for (const composite_settings& now : after.composites) {
    const auto former = std::ranges::find(before.composites, now.name, &composite_settings::name);
    const bool was_kept =
        former != before.composites.end() && has_the_samples(former->settings, &*former, now.settings, &now);
    const auto is_known = [&known](const std::string& leg) { return known.contains(leg); };
    if (!was_kept && std::ranges::all_of(now.legs, is_known)) series_.insert(now.name);
  }
}

void backfill::also_cover(const backfill& earlier) {
  series_.insert(earlier.series_.begin(), earlier.series_.end());
}

engine_settings backfill::sampling_only() const {
  engine_settings plain = settings_;
  std::erase_if(plain.composites, [this](const composite_settings& each) { return !series_.contains(each.name); });
  keep_sampling_only(plain.defaults, 1);
  for (symbol_rule& rule : plain.rules) keep_sampling_only(rule.settings, 1);
  for (composite_settings& each : plain.composites) keep_sampling_only(each.settings, each.dimension());
  return plain;
}

std::vector<stored_series> backfill::read(const journal_past& past) const {
  const engine_settings plain = sampling_only();
  symbol_set symbols = series_;
  for (const composite_settings& each : plain.composites) {
    symbols.erase(each.name);
    symbols.insert(each.legs.begin(), each.legs.end());
  }
  const std::optional<block_place> start = find_warm_start(past, plain, &symbols);
  if (!start) return {};

  unheard_sink sink;
  engine sampler(plain, sink);
  sampler.apply(splits_);
  journal_events events(journal_events::mode::plain, {past.folder, *start, past.until});
  std::vector<bool> is_wanted;  // by place in an event's names
  for (event next; events.read(next); past.meanwhile()) {
    is_wanted.clear();
    for (std::size_t place = 0; next.names && place < next.names->size(); ++place)
      is_wanted.push_back(symbols.contains((*next.names)[place]));
    std::erase_if(next.ticks, [&is_wanted](const tick& each) { return !is_wanted[each.symbol]; });
    if (next.what != event::kind::retirement) sampler.apply(next);
  }
  sampler.restate();  // That passes on the ticks that wait for a later one.

  std::vector<stored_series> windows;
  for (const std::size_t index : sampler.begin_snapshot().series) {
    stored_series stored = sampler.save_series(index).get().stored;
    if (!series_.contains(stored.name) || stored.times.empty()) continue;
    stored.solves = 0;
    windows.push_back(std::move(stored));
  }
  return windows;
}

}  // namespace tickfit
