// How an engine is saved and loaded, and how its series are shelved and come back.
#include "engine/series_shelf.hpp"
#include "engine/symbol_stream.hpp"
#include "tickfit/core/state_archive.hpp"
#include "tickfit/engine/engine.hpp"

namespace tickfit {
namespace {

std::string state_of(symbol_stream& stream) {
  std::string state;
  state_archive::saving_to(state)(stream);
  return state;
}

}  // namespace

void engine::send_errand(series& target, std::uint32_t worker, series_errand job) {
  const series_task task = series_task::of(target, std::move(job));
  worker == series_scheduler::at_once ? task.run() : scheduler_->post(worker, task);
}

template <class Save> pending_snapshot engine::ask_for_snapshot(const placed_series& saved, const Save& save) {
  const auto promise = std::make_shared<std::promise<series_snapshot>>();
  pending_snapshot pending = promise->get_future().share();
  send_errand(*saved.owned, saved.worker, [promise, save](series& target) { promise->set_value(save(target)); });
  return pending;
}

void engine::shelve(placed_series gone, symbol_stream* stream, departure why, const series_settings* successor) {
  const series_info& made = gone.owned->info();
  if (const std::optional<std::size_t> window = made.settings->window) {
    const std::size_t width = made.composite != nullptr ? made.composite->legs.size() + 1 : 1;
    // The settings of a successor live as long as the engine's do.
    const std::shared_ptr<const series_settings> next(settings_, successor);
    const auto save = [next](series& target) { return target.hand_over(next.get()); };
    shelf_->put({made.name, sample_recipe(*made.settings, made.composite), series_shelf::weight_of(*window * width),
                 ask_for_snapshot(gone, save), stream != nullptr ? state_of(*stream) : "", stream != nullptr,
                 why == departure::unchosen, made.origin});
  }
  remove(std::move(gone), series_task::action::retire);
}

void engine::take_over(const symbol_route& to, const shelved_series& before, bool restates) {
  // The series before may still have work on another thread.
  if (before.snapshot.wait_for(duration::zero()) != std::future_status::ready) scheduler_->finish_posted();
  send_errand(*to.target, to.worker,
              [snapshot = before.snapshot, missed_ticks = before.missed_ticks, restates](series& target) {
                target.load(snapshot.get());
                if (missed_ticks) target.mark_gap();
                if (restates) target.restate();
              });
}

const symbol_route* engine::route_to(std::string_view name) const {
  const auto legs = std::ranges::find(settings_->composites, name, &composite_settings::name);
  const symbol_id id = symbols_.find(legs != settings_->composites.end() ? legs->legs.front() : name);
  if (id >= streams_.size() || !streams_[id]) return nullptr;
  const auto routes = streams_[id]->routes();
  const auto to = std::ranges::find_if(routes, [name](const auto& each) { return each.target->info().name == name; });
  return to != routes.end() ? &*to : nullptr;
}

void engine::add_samples(const stored_series& older) {
  const auto legs = std::ranges::find(settings_->composites, older.name, &composite_settings::name);
  const bool is_composite = legs != settings_->composites.end();
  const std::string recipe = is_composite ? sample_recipe(legs->settings, &*legs)
                                          : sample_recipe(settings_->settings_for(older.name), nullptr);
  if (recipe == older.recipe && !is_composite && !older.has_gone) static_cast<void>(symbol(older.name));
  if (const symbol_route* const to = recipe == older.recipe ? route_to(older.name) : nullptr) {
    send_errand(*to->target, to->worker, [older](series& target) { target.lengthen(older); });
    return;
  }
  const std::size_t values = older.samples.values.size() + older.legs.values.size();
  load_shelved({older.name, older.recipe, series_shelf::weight_of(values), {}, "", false, !older.has_gone}, {older});
  shelf_->trim();
}

engine_snapshot engine::begin_snapshot() {
  engine_snapshot saved;
  std::vector<std::string> split_symbols;
  const auto add_splits = [&](const std::string& name, std::span<const announced_split> splits) {
    const auto place = static_cast<symbol_id>(split_symbols.size());
    if (!splits.empty()) split_symbols.push_back(name);
    for (const announced_split& each : splits)
      saved.splits.ticks.push_back({.time = each.time, .price = each.ratio, .symbol = place, .kind = tick_kind::split});
  };
  for (symbol_id id = 0; id < streams_.size(); ++id) {
    if (!streams_[id]) continue;
    saved.symbols.push_back({symbols_.names()[id], state_of(*streams_[id])});
    add_splits(symbols_.names()[id], streams_[id]->pending_splits());
  }
  for (const auto& [name, splits] : early_splits_) add_splits(name, splits);
  saved.splits.names = std::make_shared<const std::vector<std::string>>(std::move(split_symbols));
  saved.shelf.assign(shelf_->oldest_first().begin(), shelf_->oldest_first().end());
  saved.series.reserve(series_.size());
  for (const auto& [index, each] : series_) saved.series.push_back(index);
  tell_all(series_task::action::count_afresh);
  return saved;
}

pending_snapshot engine::save_series(std::size_t series_index) {
  return ask_for_snapshot(series_.at(series_index), [](series& target) { return target.save(series::extent::whole); });
}

void engine::load(const engine_snapshot& saved) {
  apply(saved.splits);
  // The symbols were within the limit, or were legs, when they came.
  symbols_.choose(settings_->chosen_symbols(), SIZE_MAX);
  for (const engine_snapshot::symbol& each : saved.symbols) static_cast<void>(symbols_.intern(each.name));
  symbols_.choose(settings_->chosen_symbols(), settings_->max_symbols);
  for (const engine_snapshot::symbol& each : saved.symbols) {
    const symbol_id id = symbol(each.name);
    if (id < streams_.size()) state_archive::loading_from(each.state)(*streams_[id]);
  }
  for (const shelved_series& each : saved.shelf) shelf_->put(each);
}

void engine::load_shelved(shelved_series gone, series_snapshot saved) {
  std::promise<series_snapshot> kept;
  kept.set_value(std::move(saved));
  gone.snapshot = kept.get_future().share();
  shelf_->put(std::move(gone));
}

std::vector<std::string> engine::shelved_names() const {
  std::vector<std::string> names;
  names.reserve(shelf_->oldest_first().size());
  for (const shelved_series& each : shelf_->oldest_first()) names.push_back(each.name);
  return names;
}

void engine::load_series(series_snapshot saved) {
  const symbol_route* const to = route_to(saved.stored.name);
  if (to == nullptr) return;
  send_errand(*to->target, to->worker, [snapshot = std::move(saved)](series& target) {
    target.load(snapshot);
    target.skip_tasks(snapshot.tasks_ahead);
  });
}

void engine::adopt_numbers(const symbol_table& numbered) {
  symbol_table adopted = numbered;
  adopted.choose(settings_->chosen_symbols(), SIZE_MAX);
  std::vector<std::unique_ptr<symbol_stream>> streams(adopted.names().size());
  for (symbol_id id = 0; id < symbols_.names().size(); ++id) {
    const symbol_id number = adopted.intern(symbols_.names()[id]);
    streams.resize(adopted.names().size());
    if (id < streams_.size() && number < streams.size()) streams[number] = std::move(streams_[id]);
  }
  adopted.choose(settings_->chosen_symbols(), settings_->max_symbols);
  symbols_ = std::move(adopted);
  streams_ = std::move(streams);
  event_names_.reset();
}

}  // namespace tickfit
