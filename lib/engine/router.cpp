#include "engine/router.hpp"

namespace tickfit {

using action = series_task::action;

engine::router::router(engine_settings settings, estimate_sink& sink, series_lanes* lanes)
    : sink_(&sink), lanes_(lanes) {
  reconfigure(std::move(settings));
}

inline void engine::router::send(const route& to, const series_task& task) {
  if (to.lane == series_lanes::at_once) {
    task.run(*sink_);
  } else {
    lanes_->post(to.lane, task);
  }
}

inline void engine::router::deliver(const symbol_state& symbol, const tick& passed, timestamp known) {
  for (const route& to : symbol.routes) {
    if (!to.target->admits(passed, counts_)) [[unlikely]]
      continue;
    if (to.lane == series_lanes::at_once) {
      to.target->push(to.leg, passed.time, passed.price, known, *sink_);
    } else {
      lanes_->post(to.lane, {to.target, action::tick, to.leg, passed.time, known, passed.price});
    }
  }
}

void engine::router::push(std::span<const tick> ticks) {
  counts_.ticks += ticks.size();
  for (const tick& next : ticks) {
    if (next.symbol >= symbols_.size()) [[unlikely]] {
      ++(next.symbol == unwanted_symbol ? counts_.unwanted : counts_.refused);
      continue;
    }
    symbol_state& symbol = symbols_[next.symbol];
    const auto tell = [&](action what) {
      for (const route& to : symbol.routes) send(to, {to.target, what});
    };
    if (next.after_gap) [[unlikely]]  // noted here, because the tick itself may yet be dropped
      tell(action::mark_gap);
    if (!usable(next.price) || next.time < earliest_time || next.time >= latest_time) [[unlikely]] {
      ++counts_.invalid;
      continue;
    }
    symbol.gate.push(
        next, counts_, [&](const tick& passed, timestamp known) { deliver(symbol, passed, known); },
        [&] { tell(action::rewind); });
  }
}

void engine::router::tell(std::size_t series_index, action what) {
  const auto found = series_.find(series_index);
  if (found == series_.end()) return;
  series* const target = found->second.owned.get();
  send({target, 0, found->second.lane}, {target, what});
}

void engine::router::tell_all(action what) {
  for (const auto& [index, each] : series_) send({each.owned.get(), 0, each.lane}, {each.owned.get(), what});
}

void engine::router::finish() {
  tell_all(action::begin_closing);
  for (symbol_state& symbol : symbols_)
    symbol.gate.finish([&](const tick& passed, timestamp known) { deliver(symbol, passed, known); });
  tell_all(action::finish);
}

bool engine::router::has_series(std::string_view symbol) const noexcept {
  // A spread's name is its own, also where a feed has a symbol of that name.
  return choice_.has_series(symbol) && !settings_->settings_for(symbol).fits.empty() &&
         std::ranges::count(settings_->composites, symbol, &composite_settings::name) == 0;
}

/// The settings that its ticks are judged by; null if no series uses it.
const series_settings* engine::router::clock_of(std::string_view symbol) const noexcept {
  if (has_series(symbol)) return &settings_->settings_for(symbol);
  const auto first = std::ranges::find_if(settings_->composites, [symbol](const composite_settings& each) {
    return std::ranges::count(each.legs, symbol) > 0;
  });
  return first != settings_->composites.end() ? &first->settings : nullptr;
}

symbol_id engine::router::symbol(std::string_view name) {
  if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
  const series_settings* const clock = clock_of(name);
  if (clock == nullptr) return unwanted_symbol;
  if (ids_.size() >= settings_->max_symbols) return no_symbol;
  symbol_state state{time_gate(*clock), {}};
  if (has_series(name)) state.routes.push_back(add_series(name, *clock, nullptr));
  if (free_ids_.empty()) {
    free_ids_.push_back(static_cast<symbol_id>(symbols_.size()));
    symbols_.push_back(state);
  }
  const symbol_id id = free_ids_.back();
  free_ids_.pop_back();
  symbols_[id] = std::move(state);
  return ids_[std::string(name)] = id;
}

std::vector<std::string> engine::router::symbol_names() const {
  std::vector<std::string> names;
  names.reserve(ids_.size());
  for (const auto& [name, id] : ids_) names.push_back(name);
  return names;
}

engine::router::route engine::router::add_series(std::string_view name, const series_settings& settings,
                                                 const composite_settings* legs) {
  placed_series made;
  if (const auto kept = former_.find(name); kept != former_.end()) {
    made = std::move(former_.extract(kept).mapped());
  } else {
    const bool slow = std::ranges::any_of(settings.fits, [](const std::string& fit) { return find_fit(fit)->slow; });
    made = {std::make_unique<series>(std::string(name), series_made_++,
                                     std::shared_ptr<const series_settings>(settings_, &settings), legs),
            lanes_ != nullptr ? lanes_->choose(slow) : series_lanes::at_once};
  }
  const route to{made.owned.get(), 0, made.lane};
  series_.emplace(to.target->index(), std::move(made));
  return to;
}

void engine::router::add_composite(const composite_settings& made) {
  route to = add_series(made.name, made.settings, &made);
  for (const std::string& leg : made.legs) {
    const symbol_id id = symbol(leg);
    symbols_[id].routes.push_back(to);
    ++to.leg;
  }
}

void engine::router::retire(placed_series& gone) {
  series* const target = gone.owned.release();
  send({target, 0, gone.lane}, {target, action::retire});
}

void engine::router::retire(std::string_view name) {
  const auto known = ids_.find(name);
  if (known == ids_.end() || std::ranges::binary_search(choice_.legs, name)) return;
  symbol_state& symbol = symbols_[known->second];
  for (const route& to : symbol.routes) retire(series_.extract(to.target->index()).mapped());
  symbol = {time_gate(settings_->defaults), {}};
  free_ids_.push_back(known->second);
  ids_.erase(known);
}

void engine::router::reconfigure(engine_settings settings) {
  settings.check();
  settings_ = std::make_shared<const engine_settings>(std::move(settings));
  choice_ = settings_->chosen_symbols();
  const auto& composites = settings_->composites;
  for (auto& [index, each] : std::exchange(series_, {})) {
    const std::string name = each.owned->name();
    const auto composite = std::ranges::find(composites, name, &composite_settings::name);
    const bool unchanged = composite != composites.end()
                               ? each.owned->is_made_as(composite->settings, &*composite)
                               : has_series(name) && each.owned->is_made_as(settings_->settings_for(name), nullptr);
    if (unchanged) {
      former_.emplace(name, std::move(each));
    } else {
      retire(each);
    }
  }

  // The symbols are numbered afresh, legs first. A gate goes on where it was, if its clock is the same.
  const auto former_ids = std::exchange(ids_, {});
  const auto former_symbols = std::exchange(symbols_, {});
  free_ids_.clear();
  for (const composite_settings& each : composites) add_composite(each);
  for (const auto& [name, former_id] : former_ids) {
    if (!former_.contains(name) && !ids_.contains(name)) continue;
    const symbol_id id = symbol(name);
    if (id < symbols_.size()) symbols_[id].gate.carry_on_from(former_symbols[former_id].gate);
  }
  for (auto& [name, each] : std::exchange(former_, {})) retire(each);
}

}  // namespace tickfit
