#include "tickfit/engine/engine.hpp"

#include "engine/symbol_stream.hpp"

#include <algorithm>
#include <utility>

namespace tickfit {

using action = series_task::action;

namespace {

/// A spread's name is its own, also where a feed has a symbol of that name.
bool has_own_series(const engine_settings& settings, const symbol_choice& choice, std::string_view symbol) noexcept {
  return choice.has_series(symbol) && !settings.settings_for(symbol).fits.empty() &&
         std::ranges::count(settings.composites, symbol, &composite_settings::name) == 0;
}

/// The settings of the first series that has this leg or benchmark.
const series_settings& first_user(const engine_settings& settings, std::string_view leg) {
  for (const composite_settings& each : settings.composites) {
    if (std::ranges::count(each.legs, leg) > 0 || each.settings.benchmark() == leg) return each.settings;
  }
  for (const symbol_rule& rule : settings.rules) {
    if (rule.settings.benchmark() == leg) return rule.settings;
  }
  return settings.defaults;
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

inline void engine::push(const tick& next, symbol_id id) {
  ++counts_->ticks;
  if (id >= streams_.size() || !streams_[id]) [[unlikely]] {
    id = activate(id);
    counts_->unwanted += std::uint64_t{id == unwanted_symbol};
    counts_->refused += std::uint64_t{id == no_symbol};
    if (id >= unwanted_symbol) return;
  }
  symbol_stream& stream = *streams_[id];
  if (next.after_gap) [[unlikely]]  // It is noted here, because the tick itself may yet be dropped.
    stream.tell(action::mark_gap);
  if (usable(next.price) && in_range(next.time)) [[likely]] {
    stream.push(next);
  } else {
    ++counts_->invalid;
    stream.lose(1);
  }
}

void engine::push(std::span<const tick> ticks) {
  for (const tick& next : ticks) {
    if (next.has_price()) [[likely]] {
      push(next, next.symbol);
    } else if (next.symbol < symbols_.names().size()) {
      take_notice(next, symbols_.names()[next.symbol]);
    }
  }
}

void engine::push_named(const event& next) {
  if (event_names_ != next.names) {
    event_names_ = next.names;
    event_symbols_.assign(next.names->size(), no_symbol);
  }
  for (const tick& each : next.ticks) {
    if (each.symbol >= event_symbols_.size()) [[unlikely]] {
      if (each.has_price()) push(each, each.symbol == unwanted_symbol ? unwanted_symbol : no_symbol);
    } else if (!each.has_price()) [[unlikely]] {
      take_notice(each, (*event_names_)[each.symbol]);
    } else {
      symbol_id& id = event_symbols_[each.symbol];
      if (id == no_symbol) [[unlikely]]
        id = symbols_.intern((*event_names_)[each.symbol]);
      push(each, id);
    }
  }
}

void engine::take_notice(const tick& next, std::string_view symbol) {
  constexpr double largest_ratio = 1e6;
  constexpr std::size_t most_early_symbols = 1'000'000;
  constexpr std::size_t most_early_splits = 256;
  const symbol_id id = symbols_.find(symbol);
  symbol_stream* const stream = id < streams_.size() ? streams_[id].get() : nullptr;
  if (!in_range(next.time) ||
      (next.kind == tick_kind::split && !(next.price >= 1 / largest_ratio && next.price <= largest_ratio))) {
    ++counts_->invalid;
  } else if (next.kind == tick_kind::clock) {
    if (stream != nullptr) stream->reach(next.time);
  } else if (stream != nullptr) {
    stream->announce({next.time, next.price});
  } else if (early_splits_.size() < most_early_symbols) {
    std::vector<announced_split>& splits = early_splits_[std::string(symbol)];
    if (splits.size() < most_early_splits) splits.push_back({next.time, next.price});
  }
}

symbol_clock engine::clock_of(symbol_id id) {
  return id < streams_.size() && streams_[id] ? streams_[id]->clock() : symbol_clock{};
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
  streams_.clear();
  early_splits_.clear();
  counts_at_restart_ = counts_at_restart_.value_or(*counts_);
  reconfigure(settings);
}

void engine::restate() {
  *counts_ = counts_at_restart_.value_or(*counts_);
  counts_at_restart_.reset();
  for (const auto& stream : streams_) {
    if (!stream) continue;
    stream->release_near();
    stream->expect_copies();
  }
  tell_all(action::restate);
}

void engine::finish(std::optional<timestamp> reached) {
  for (const auto& stream : streams_) {
    if (stream) stream->release_near();
  }
  tell_all(action::begin_closing);
  for (const auto& stream : streams_) {
    if (stream) stream->finish();
  }
  for (const auto& [index, each] : series_) {
    if (!reached || each.owned->info().composite != nullptr) continue;
    const series_task task{.target = each.owned.get(), .what = action::close_until, .time = *reached};
    each.worker == series_scheduler::at_once ? task.run() : scheduler_->post(each.worker, task);
  }
  tell_all(action::finish);
}

symbol_id engine::symbol(std::string_view name) {
  return activate(symbols_.intern(name));
}

symbol_id engine::activate(symbol_id id) {
  const symbol_id opened = open_stream(id);
  link_benchmarks();
  return opened;
}

symbol_id engine::open_stream(symbol_id id) {
  if (id >= symbols_.names().size() || symbols_.names()[id].empty()) return id == unwanted_symbol ? id : no_symbol;
  streams_.resize(symbols_.names().size());
  if (streams_[id]) return id;

  const std::string& name = symbols_.names()[id];
  const bool has_series = has_own_series(*settings_, symbols_.choice(), name);
  if (!has_series && !is_leg(name)) return unwanted_symbol;
  if (active_symbols_ >= settings_->max_symbols && !is_leg(name)) return no_symbol;

  // A symbol's ticks are judged by the clock of its own series, if it has one.
  const series_settings& clock = has_series ? settings_->settings_for(name) : first_user(*settings_, name);
  streams_[id] =
      std::make_unique<symbol_stream>(std::shared_ptr<const series_settings>(settings_, &clock), *counts_, scheduler_);
  if (has_series) streams_[id]->add_route(add_series(name, clock, nullptr));
  if (const auto early = early_splits_.extract(name)) {
    for (const announced_split& each : early.mapped()) streams_[id]->announce(each);
  }
  ++active_symbols_;
  return id;
}

bool engine::is_leg(std::string_view symbol) const noexcept {
  return std::ranges::binary_search(symbols_.choice().legs, symbol);
}

/// A benchmark's own series may have a benchmark too.
void engine::link_benchmarks() {
  while (!unlinked_.empty()) {
    const placed_series& follower = series_.at(unlinked_.back());
    unlinked_.pop_back();
    const symbol_id id = open_stream(symbols_.intern(follower.owned->info().settings->benchmark()));
    if (id < streams_.size()) streams_[id]->add_follower({follower.owned.get(), follower.worker});
  }
}

std::vector<std::string> engine::symbol_names() const {
  std::vector<std::string> names;
  for (symbol_id id = 0; id < streams_.size(); ++id) {
    if (streams_[id]) names.push_back(symbols_.names()[id]);
  }
  std::ranges::sort(names);
  return names;
}

symbol_route engine::add_series(std::string_view name, const series_settings& settings,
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
  const symbol_route to{made.owned.get(), made.worker};
  series_.emplace(to.target->info().index, std::move(made));
  if (!settings.benchmark().empty()) unlinked_.push_back(to.target->info().index);
  return to;
}

/// The task takes the series over, since earlier ones may still be waiting for it.
void engine::remove(placed_series gone, action how) {
  tell(*gone.owned.release(), gone.worker, how);
}

void engine::retire(std::string_view symbol) {
  const symbol_id id = symbols_.find(symbol);
  if (id == no_symbol || is_leg(symbol)) return;
  if (id < streams_.size() && streams_[id]) {
    for (const symbol_route& to : streams_[id]->routes()) {
      const symbol_id benchmark = symbols_.find(to.target->info().settings->benchmark());
      if (benchmark < streams_.size() && streams_[benchmark]) streams_[benchmark]->remove_follower(to.target);
      remove(std::move(series_.extract(to.target->info().index).mapped()), action::retire);
    }
    keep_splits(*streams_[id], symbols_.names()[id]);
    streams_[id].reset();
    --active_symbols_;
  }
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

void engine::keep_splits(const symbol_stream& going, const std::string& symbol) {
  const std::span<const announced_split> pending = going.pending_splits();
  if (!pending.empty()) early_splits_[symbol].assign(pending.begin(), pending.end());
}

void engine::add_composite(const composite_settings& made) {
  symbol_route to = add_series(made.name, made.settings, &made);
  std::vector<symbol_stream*> legs;
  for (const std::string& leg : made.legs) {
    const symbol_id id = symbol(leg);
    legs.push_back(streams_[id].get());
    legs.back()->add_route(to);
    ++to.leg;
  }
  for (symbol_stream* const leg : legs) {
    for (symbol_stream* const other : legs) {
      if (other != leg) leg->add_partner(*other);
    }
  }
}

void engine::reconfigure(engine_settings settings) {
  settings.check();
  std::map<std::string, std::unique_ptr<symbol_stream>> former;
  for (symbol_id id = 0; id < streams_.size(); ++id) {
    if (!streams_[id]) continue;
    keep_splits(*streams_[id], symbols_.names()[id]);
    former.emplace(symbols_.names()[id], std::move(streams_[id]));
  }
  settings_ = std::make_shared<const engine_settings>(std::move(settings));
  active_symbols_ = 0;
  event_names_.reset();

  symbols_.choose(settings_->chosen_symbols(), SIZE_MAX);  // Legs get a number even if the table is full.
  set_aside_unchanged();
  for (const composite_settings& each : settings_->composites) add_composite(each);
  for (const std::string& leg : symbols_.choice().legs) static_cast<void>(symbols_.intern(leg));
  symbols_.choose(settings_->chosen_symbols(), settings_->max_symbols);

  // A series that is kept must not see time go back, so its symbols' gates go on where they were.
  for (const auto& [name, stream] : former) {
    if (!set_aside_.contains(name) && !is_leg(name)) continue;
    const symbol_id id = symbol(name);
    if (id < streams_.size()) streams_[id]->carry_on_from(*stream);
  }
  // Those that are left are past a lowered `max_symbols`.
  for (auto& [name, each] : set_aside_) remove(std::move(each), action::retire);
  set_aside_.clear();
}

}  // namespace tickfit
