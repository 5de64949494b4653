#include "engine/session_sampler.hpp"

#include <algorithm>

namespace tickfit {

session_sampler::session_sampler(const series_settings& settings, std::size_t legs)
    : settings_(&settings), legs_(legs), prices_(legs) {
  for (leg_state& leg : legs_) {
    if (settings.hours) leg.hours.emplace(*settings.hours);
  }
}

void session_sampler::clear() noexcept {
  for (leg_state& leg : legs_) {
    leg.day.close = timestamp::min();
    leg.open.reset();
    leg.closed.clear();
    leg.last_closed = std::chrono::sys_days::min();
  }
  last_sample_.reset();
}

void session_sampler::close(leg_state& leg) {
  constexpr std::size_t most_waiting = 65536;  // Over two centuries, for a leg whose partner has stopped.
  if (!leg.open) return;
  if (leg.closed.size() == most_waiting) leg.closed.pop_front();
  leg.closed.push_back(*leg.open);
  leg.last_closed = leg.open->date;
  leg.open.reset();
}

void session_sampler::advance(std::size_t leg, timestamp time) {
  if (time > legs_[leg].day.close) close(legs_[leg]);
}

bool session_sampler::push(std::size_t leg, timestamp time, double price) {
  leg_state& state = legs_[leg];
  if (time > state.day.close) {
    close(state);
    state.day = settings_->calendar().day_at_or_after(time);
  }
  if (state.day.date <= state.last_closed || (state.hours && !state.hours->is_open(time))) return false;
  state.open = {state.day.date, state.day.end(), price};
  return true;
}

void session_sampler::push_close(std::size_t leg, std::chrono::sys_days date, double price) {
  leg_state& state = legs_[leg];
  if (state.open && state.open->date < date) close(state);
  if (date <= state.last_closed || (state.open && state.open->date > date)) return;
  state.open = {date, settings_->calendar().day_on(date).end(), price};
  close(state);
}

void session_sampler::finish(timestamp time) {
  for (leg_state& leg : legs_) {
    if (leg.open) leg.open->end = std::min(leg.open->end, time);
    close(leg);
  }
}

std::optional<price_sample> session_sampler::next() {
  const auto oldest = [](const leg_state& leg) { return leg.closed.front().date; };
  while (std::ranges::none_of(legs_, [](const leg_state& leg) { return leg.closed.empty(); })) {
    const auto [first, last] = std::ranges::minmax_element(legs_, {}, oldest);
    if (oldest(*first) < oldest(*last)) {  // Another leg had no price on that day.
      first->closed.pop_front();
      continue;
    }
    const day_price day = first->closed.front();
    for (std::size_t leg = 0; leg < legs_.size(); ++leg) {
      prices_[leg] = legs_[leg].closed.front().price;
      legs_[leg].closed.pop_front();
    }
    const bool after_break = last_sample_ && day.date > *last_sample_ + std::chrono::days{settings_->max_gap};
    last_sample_ = day.date;
    last_end_ = day.end;
    return price_sample{day.date, day.date, prices_, {.after_break = after_break}};
  }
  return std::nullopt;
}

void session_sampler::adjust(std::size_t leg, const linear_map& change, timestamp before) noexcept {
  leg_state& state = legs_[leg];
  if (state.open && state.open->end < before) state.open->price = change(state.open->price);
  for (day_price& each : state.closed) {
    if (each.end < before) each.price = change(each.price);
  }
}

}  // namespace tickfit
