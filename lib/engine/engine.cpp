#include "tickfit/engine/engine.hpp"

#include "engine/series_shelf.hpp"
#include "engine/symbol_stream.hpp"
#include "tickfit/fractional/drift_store.hpp"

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

engine::engine(engine_settings settings, estimate_sink& sink)
    : sink_(&sink), shelf_(std::make_unique<series_shelf>()), tables_(make_drift_store()) {
  reconfigure(std::move(settings));
}

engine::engine(engine_settings settings, series_scheduler& scheduler)
    : scheduler_(&scheduler), shelf_(std::make_unique<series_shelf>()), tables_(make_drift_store()) {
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
  case event::kind::resume: resume(); break;
  case event::kind::samples: add_samples(*next.older); break;
  case event::kind::restored: restate(); break;
  case event::kind::end: finish(); break;
  }
}

[[gnu::always_inline]] inline void engine::push(const tick& next, symbol_id id) {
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
  if (scheduler_ != nullptr) ++scheduler_->batch;
  // Many symbols that take turns do not stay in the cache, so each is asked for some ticks ahead, in two stages.
  constexpr std::size_t few_symbols = 128;
  constexpr std::size_t stage = 6;
  const auto stream_at = [&](std::size_t place) -> const symbol_stream* {
    return ticks[place].symbol < streams_.size() ? streams_[ticks[place].symbol].get() : nullptr;
  };
  const std::size_t looks_ahead_until = streams_.size() > few_symbols ? ticks.size() : 0;
  for (std::size_t place = 0; place < ticks.size(); ++place) {
    if (place + 2 * stage < looks_ahead_until) {
      if (const symbol_stream* const later = stream_at(place + 2 * stage)) later->prefetch_own();
      if (const symbol_stream* const sooner = stream_at(place + stage)) sooner->prefetch_further();
    }
    const tick& next = ticks[place];
    if (next.has_price()) [[likely]] {
      push(next, next.symbol);
    } else if (next.symbol < symbols_.names().size()) {
      take_notice(next, symbols_.names()[next.symbol]);
    }
  }
}

void engine::push_named(const event& next) {
  if (scheduler_ != nullptr) ++scheduler_->batch;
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
  *shelf_ = {};
  counts_at_restart_ = counts_at_restart_.value_or(*counts_);
  goes_on_exactly_ = false;
  reconfigure(settings);
}

void engine::resume() {
  counts_at_restart_ = *counts_;
  goes_on_exactly_ = true;
  tell_all(action::keep_silent);
}

void engine::restate() {
  // A history ends where the feed takes over. Without one, the feed just goes on.
  const bool had_history = !goes_on_exactly_ || counts_->ticks > counts_at_restart_.value_or(*counts_).ticks;
  goes_on_exactly_ = false;
  *counts_ = counts_at_restart_.value_or(*counts_);
  counts_at_restart_.reset();
  for (const auto& stream : streams_) {
    if (!stream || !had_history) continue;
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
  if (has_series) streams_[id]->add_route(add_series(name, clock, nullptr, streams_[id].get()));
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

symbol_route engine::add_series(const std::string& name, const series_settings& settings,
                                const composite_settings* legs, symbol_stream* stream) {
  placed_series made;
  std::optional<shelved_series> before;
  if (const auto kept = set_aside_.find(name); kept != set_aside_.end()) {
    made = std::move(set_aside_.extract(kept).mapped());
  } else {
    if (settings.window && !shelf_->oldest_first().empty()) before = shelf_->take(name, sample_recipe(settings, legs));
    const std::shared_ptr<const series_settings> shared(settings_, &settings);
    auto info = std::make_shared<series_info>(name, series_made_, shared, legs);
    info->origin = before ? before->origin.value_or(series_made_) : series_made_;
    info->tables = tables_;
    ++series_made_;
    series_scheduler::placement place =
        scheduler_ != nullptr ? scheduler_->place(*info) : series_scheduler::placement{};
    estimate_sink& sink = place.sink ? *place.sink : *sink_;
    made = {std::make_unique<series>(std::move(info), sink, std::move(place.sink)), place.worker};
    if (counts_at_restart_) made.owned->keep_silent();
  }
  const symbol_route to{made.owned.get(), made.worker};
  series_.emplace(to.target->info().index, std::move(made));
  if (before) take_over(to, *before, reconfiguring_ && !counts_at_restart_);
  if (before && stream != nullptr && !before->symbol_state.empty()) stream->carry_on_from(before->symbol_state);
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
      shelve(std::move(series_.extract(to.target->info().index).mapped()), streams_[id].get(), departure::silent);
    }
    shelf_->trim();
    keep_splits(*streams_[id], symbols_.names()[id]);
    streams_[id].reset();
    --active_symbols_;
  }
  symbols_.erase(id);
  event_names_.reset();
}

/// Shelves each series that the settings no longer make as it is. The others wait to be claimed by `add_series`.
void engine::set_aside_unchanged(const std::map<std::string, std::unique_ptr<symbol_stream>>& streams) {
  bool replaces_any = false;
  for (auto& [index, each] : series_) {
    const series_info& made = each.owned->info();
    const auto found = std::ranges::find(settings_->composites, made.name, &composite_settings::name);
    const composite_settings* const legs = found != settings_->composites.end() ? &*found : nullptr;
    const series_settings& next = legs != nullptr ? legs->settings : settings_->settings_for(made.name);
    const bool is_chosen = legs != nullptr || has_own_series(*settings_, symbols_.choice(), made.name);
    const bool has_successor =
        is_chosen && next.window && sample_recipe(next, legs) == sample_recipe(*made.settings, made.composite);
    const bool is_same = legs != nullptr ? made.composite != nullptr && *made.composite == *legs
                                         : made.composite == nullptr && is_chosen && *made.settings == next;
    symbol_stream* const stream = made.composite == nullptr ? streams.at(made.name).get() : nullptr;
    replaces_any = replaces_any || (is_chosen && !is_same);
    if (is_same) {
      set_aside_.emplace(made.name, std::move(each));
    } else if (has_successor) {
      shelve(std::move(each), stream, departure::succeeded, &next);
    } else {
      shelve(std::move(each), stream, departure::unchosen);
    }
  }
  series_.clear();
  // The last words of a series must come before the first of the next with its name, which may have another thread.
  if (replaces_any && scheduler_ != nullptr) scheduler_->finish_posted();
}

void engine::keep_splits(const symbol_stream& going, const std::string& symbol) {
  const std::span<const announced_split> pending = going.pending_splits();
  if (!pending.empty()) early_splits_[symbol].assign(pending.begin(), pending.end());
}

void engine::add_composite(const composite_settings& made) {
  symbol_route to = add_series(made.name, made.settings, &made, nullptr);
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
  set_aside_unchanged(former);
  reconfiguring_ = true;
  for (const composite_settings& each : settings_->composites) add_composite(each);
  for (const std::string& leg : symbols_.choice().legs) static_cast<void>(symbols_.intern(leg));
  symbols_.choose(settings_->chosen_symbols(), settings_->max_symbols);

  // A series that is kept must not see time go back, so its symbols' gates go on where they were.
  for (const auto& [name, stream] : former) {
    const symbol_id id = symbol(name);
    if (id < streams_.size()) streams_[id]->carry_on_from(*stream);
  }
  // Those that are left are past a lowered `max_symbols`.
  for (auto& [name, each] : set_aside_) shelve(std::move(each), former.at(name).get(), departure::unchosen);
  set_aside_.clear();
  // One that is chosen again need not wait for a tick, which may be a day away.
  for (const std::string& name : shelf_->unchosen_symbols()) static_cast<void>(symbol(name));
  reconfiguring_ = false;
  shelf_->trim();
}

}  // namespace tickfit
