#include "tickfit/engine/engine.hpp"

#include "engine/series.hpp"
#include "engine/time_gate.hpp"

#include <algorithm>
#include <utility>

namespace tickfit {

using action = series_task::action;

struct engine::route {
  series* target;
  std::uint32_t leg;
  std::uint32_t worker;
};

struct engine::symbol_state {
  time_gate gate = {};
  std::vector<route> routes = {};
  bool active = false;
  bool unwanted = false;
};

namespace {

/// A spread's name is its own, also where a feed has a symbol of that name.
bool has_own_series(const engine_settings& settings, const symbol_choice& choice, std::string_view symbol) noexcept {
  return choice.has_series(symbol) && !settings.settings_for(symbol).fits.empty() &&
         std::ranges::count(settings.composites, symbol, &composite_settings::name) == 0;
}

/// The first spread or group that has this leg, or null.
const composite_settings* first_user(const engine_settings& settings, std::string_view leg) noexcept {
  const auto found = std::ranges::find_if(
      settings.composites, [leg](const composite_settings& each) { return std::ranges::count(each.legs, leg) > 0; });
  return found != settings.composites.end() ? &*found : nullptr;
}

}  // namespace

engine::engine(engine_settings settings, estimate_sink& sink) : sink_(&sink) {
  reconfigure(std::move(settings));
}

engine::engine(engine_settings settings, series_scheduler& scheduler) : scheduler_(&scheduler) {
  reconfigure(std::move(settings));
}

engine::~engine() = default;
engine::engine(engine&&) noexcept = default;
engine& engine::operator=(engine&&) noexcept = default;

void engine::apply(const event& next) {
  switch (next.what) {
  case event::kind::ticks: next.names ? push_named(next) : push(next.ticks); break;
  case event::kind::gap: mark_gap(); break;
  case event::kind::retirement:
    for (const std::string& name : *next.names) retire(name);
    break;
  case event::kind::settings: reconfigure(*next.settings); break;
  case event::kind::restart: restart(*next.settings); break;
  case event::kind::restored: restate(); break;
  case event::kind::end: finish(); break;
  }
}

inline void engine::deliver(const symbol_state& symbol, const tick& passed, timestamp known) {
  for (const route& to : symbol.routes) {
    if (!to.target->admits(passed, counts_)) [[unlikely]]
      continue;
    if (to.worker == series_scheduler::at_once) {
      to.target->push(to.leg, passed.time, passed.price, known);
    } else {
      scheduler_->post(to.worker, {to.target, action::tick, to.leg, passed.time, known, passed.price});
    }
  }
}

template <class Number> void engine::push(std::span<const tick> ticks, Number number_of) {
  counts_.ticks += ticks.size();
  for (const tick& next : ticks) {
    symbol_id id = number_of(next);
    if (id >= states_.size() || !states_[id].active) [[unlikely]] {
      id = activate(id);
      counts_.unwanted += std::uint64_t{id == unwanted_symbol};
      counts_.refused += std::uint64_t{id == no_symbol};
      if (id >= unwanted_symbol) continue;
    }
    symbol_state& symbol = states_[id];
    const auto tell_series = [&](action what) {
      for (const route& to : symbol.routes) tell(*to.target, to.worker, what);
    };
    if (next.after_gap) [[unlikely]]  // It is noted here, because the tick itself may yet be dropped.
      tell_series(action::mark_gap);
    if (!usable(next.price) || !in_range(next.time)) [[unlikely]] {
      ++counts_.invalid;
      continue;
    }
    symbol.gate.push(
        next, counts_, [&](const tick& passed, timestamp known) { deliver(symbol, passed, known); },
        [&] { tell_series(action::rewind); });
  }
}

void engine::push(std::span<const tick> ticks) {
  push(ticks, [](const tick& next) { return next.symbol; });
}

void engine::push_named(const event& next) {
  if (event_names_ != next.names) {
    event_names_ = next.names;
    event_symbols_.assign(next.names->size(), no_symbol);
  }
  push(next.ticks, [this](const tick& each) {
    if (each.symbol >= event_symbols_.size()) [[unlikely]]
      return each.symbol == unwanted_symbol ? unwanted_symbol : no_symbol;
    symbol_id& id = event_symbols_[each.symbol];
    if (id == no_symbol) [[unlikely]]
      id = symbols_.intern((*event_names_)[each.symbol]);
    return id;
  });
}

void engine::tell(series& target, std::uint32_t worker, action what) {
  const series_task task{&target, what};
  worker == series_scheduler::at_once ? task.run() : scheduler_->post(worker, task);
}

void engine::tell_all(action what) {
  for (const auto& [index, each] : series_) tell(*each.owned, each.worker, what);
}

void engine::mark_gap() {
  tell_all(action::mark_gap);
}

void engine::describe(std::size_t series_index) {
  if (const auto found = series_.find(series_index); found != series_.end())
    tell(*found->second.owned, found->second.worker, action::describe);
}

void engine::restart(const engine_settings& settings) {
  for (auto& [index, each] : series_) remove(std::move(each), action::discard);
  series_.clear();
  series_made_ = 0;
  symbols_ = symbol_table();
  states_.clear();
  counts_at_restart_ = counts_;
  reconfigure(settings);
}

void engine::restate() {
  counts_ = counts_at_restart_.value_or(counts_);
  counts_at_restart_.reset();
  tell_all(action::restate);
}

void engine::finish() {
  tell_all(action::begin_closing);
  for (symbol_state& symbol : states_)
    symbol.gate.finish([&](const tick& passed, timestamp known) { deliver(symbol, passed, known); });
  tell_all(action::finish);
}

symbol_id engine::symbol(std::string_view name) {
  return activate(symbols_.intern(name));
}

symbol_id engine::activate(symbol_id id) {
  if (id >= symbols_.names().size() || symbols_.names()[id].empty()) return id == unwanted_symbol ? id : no_symbol;
  states_.resize(symbols_.names().size());
  if (states_[id].active) return id;
  if (states_[id].unwanted) return unwanted_symbol;

  const std::string& name = symbols_.names()[id];
  const bool has_series = has_own_series(*settings_, symbols_.choice(), name);
  const composite_settings* const user = first_user(*settings_, name);
  states_[id].unwanted = !has_series && user == nullptr;
  if (states_[id].unwanted) return unwanted_symbol;
  if (active_symbols_ >= settings_->max_symbols) return no_symbol;

  // A symbol's ticks are judged by the clock of its own series, if it has one.
  const series_settings& clock = has_series ? settings_->settings_for(name) : user->settings;
  symbol_state state{.gate = time_gate(clock), .active = true};
  if (has_series) state.routes.push_back(add_series(name, clock, nullptr));
  states_[id] = std::move(state);
  ++active_symbols_;
  return id;
}

std::vector<std::string> engine::symbol_names() const {
  std::vector<std::string> names;
  for (symbol_id id = 0; id < states_.size(); ++id) {
    if (states_[id].active) names.push_back(symbols_.names()[id]);
  }
  std::ranges::sort(names);
  return names;
}

engine::route engine::add_series(std::string_view name, const series_settings& settings,
                                 const composite_settings* legs) {
  placed_series made;
  if (const auto kept = set_aside_.find(name); kept != set_aside_.end()) {
    made = std::move(set_aside_.extract(kept).mapped());
  } else {
    const std::shared_ptr<const series_settings> shared(settings_, &settings);
    auto info = std::make_shared<const series_info>(std::string(name), series_made_, shared, legs);
    ++series_made_;
    series_scheduler::placement place =
        scheduler_ != nullptr ? scheduler_->place(*info) : series_scheduler::placement{};
    estimate_sink& sink = place.sink ? *place.sink : *sink_;
    made = {std::make_unique<series>(std::move(info), sink, std::move(place.sink)), place.worker};
    if (counts_at_restart_) made.owned->keep_silent();
  }
  const route to{made.owned.get(), 0, made.worker};
  series_.emplace(to.target->info().index, std::move(made));
  return to;
}

/// The task takes the series over, since earlier ones may still be waiting for it.
void engine::remove(placed_series gone, action how) {
  tell(*gone.owned.release(), gone.worker, how);
}

void engine::retire(std::string_view symbol) {
  const symbol_id id = symbols_.find(symbol);
  if (id == no_symbol || first_user(*settings_, symbol) != nullptr) return;
  states_.resize(symbols_.names().size());
  for (const route& to : states_[id].routes)
    remove(std::move(series_.extract(to.target->info().index).mapped()), action::retire);
  active_symbols_ -= std::size_t{states_[id].active};
  states_[id] = {};
  symbols_.erase(id);
  event_names_.reset();
}

/// Retires each series that the settings no longer make as it is. The others wait to be claimed by `add_series`.
void engine::set_aside_unchanged() {
  for (auto& [index, each] : series_) {
    const series_info& made = each.owned->info();
    const auto legs = std::ranges::find(settings_->composites, made.name, &composite_settings::name);
    const bool unchanged = legs != settings_->composites.end()
                               ? made.composite != nullptr && *made.composite == *legs
                               : made.composite == nullptr &&
                                     has_own_series(*settings_, symbols_.choice(), made.name) &&
                                     *made.settings == settings_->settings_for(made.name);
    if (unchanged) {
      set_aside_.emplace(made.name, std::move(each));
    } else {
      remove(std::move(each), action::retire);
    }
  }
  series_.clear();
}

void engine::reconfigure(engine_settings settings) {
  settings.check();
  const std::vector<std::string> former_names = symbol_names();
  const std::vector<symbol_state> former_states = std::exchange(states_, {});
  std::vector<symbol_id> former_ids(former_names.size());
  std::ranges::transform(former_names, former_ids.begin(), [this](const auto& name) { return symbols_.find(name); });
  settings_ = std::make_shared<const engine_settings>(std::move(settings));
  active_symbols_ = 0;
  event_names_.reset();

  symbols_.choose(settings_->chosen_symbols(), SIZE_MAX);  // Legs get a number even if the table is full.
  set_aside_unchanged();
  for (const composite_settings& each : settings_->composites) {
    route to = add_series(each.name, each.settings, &each);
    for (const std::string& leg : each.legs) {
      const symbol_id id = symbol(leg);
      states_[id].routes.push_back(to);
      ++to.leg;
    }
  }
  symbols_.choose(settings_->chosen_symbols(), settings_->max_symbols);

  // A series that is kept must not see time go back, so its symbols' gates go on where they were.
  for (std::size_t i = 0; i < former_names.size(); ++i) {
    if (!set_aside_.contains(former_names[i]) && first_user(*settings_, former_names[i]) == nullptr) continue;
    const symbol_id id = symbol(former_names[i]);
    if (id < states_.size()) states_[id].gate.carry_on_from(former_states[former_ids[i]].gate);
  }
  // Those that are left are past a lowered `max_symbols`.
  for (auto& [name, each] : set_aside_) remove(std::move(each), action::retire);
  set_aside_.clear();
}

}  // namespace tickfit
