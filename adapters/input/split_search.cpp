#include "adapters/input/split_search.hpp"

#include <cmath>

namespace tickfit {
namespace {

/// What the last price has become, if the next one shows the split. A ratio of 1 vouches for any move.
double after_known_split(double last, double ratio, double next) noexcept {
  if (ratio == 1 || last <= 0 || next <= 0) return next;
  const bool shown = std::abs(std::log(last / ratio / next)) < std::abs(std::log(last / next));
  return shown ? last / ratio : last;
}

}  // namespace

split_search::split_search(const file_set& files, const event& actions) : files_(&files) {
  for (const tick& each : actions.ticks) actions_[actions.names->at(each.symbol)].push_back(each);
}

void split_search::see(const tick& next) {
  if (next.symbol >= states_.size()) add_symbols();
  symbol_state& state = states_[next.symbol];
  if (next.kind == tick_kind::split) state.known = next.price;
  if (!next.has_price() || next.time < state.time) return;
  state.time = next.time;
  if (state.actions != nullptr) take_actions(state, next);
  if (state.known) state.watch.rebase(after_known_split(state.watch.last_price(), *state.known, next.price));
  state.known.reset();
  if (next.after_roll) state.watch.rebase(next.price);
  if (const double ratio = state.watch.see(next.time, next.price); ratio != 1)
    found_.push_back({date_of(next), next.symbol, ratio});
}

void split_search::add_symbols() {
  for (const std::string& name : std::span{files_->symbols()}.subspan(states_.size())) {
    const auto actions = actions_.find(name);
    states_.emplace_back().actions = actions == actions_.end() ? nullptr : &actions->second;
  }
}

void split_search::take_actions(symbol_state& state, const tick& next) const {
  const auto is_due = [&](const tick& action) {
    return action.time <= next.time + std::chrono::days{1} && action.time <= date_of(next);
  };
  std::optional<double> product;
  while (!state.actions->empty() && is_due(state.actions->front())) {
    product = product.value_or(1) * state.actions->front().price;
    state.actions->pop_front();
  }
  if (product) state.known = product;
}

timestamp split_search::date_of(const tick& next) const {
  for (const auto& file : files_->files()) {
    if (next.kind == tick_kind::price && file->counts_of(next.symbol).seen)
      return file->description().dates.date_of(next.time);
  }
  return std::chrono::floor<std::chrono::days>(next.time);
}

}  // namespace tickfit
