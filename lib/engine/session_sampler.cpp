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

inline void session_sampler::add_closed(leg_state& leg, std::chrono::sys_days date, timestamp end, double price) {
  constexpr std::size_t most_waiting = 65536;  // Over two centuries, for a leg whose partner has stopped.
  if (leg.closed.waiting().size() == most_waiting) leg.closed.pop_front();
  day_price& added = leg.closed.add();
  added.date = date;
  added.end = end;
  added.price = price;
  leg.last_closed = date;
  leg.open.reset();
}

void session_sampler::close(leg_state& leg) {
  if (leg.open) add_closed(leg, leg.open->date, leg.open->end, leg.open->price);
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
  add_closed(state, date, settings_->calendar().day_on(date).end(), price);
}

void session_sampler::finish(timestamp time) {
  for (leg_state& leg : legs_) {
    if (leg.open) leg.open->end = std::min(leg.open->end, time);
    close(leg);
  }
}

bool session_sampler::line_up_legs() {
  const auto oldest = [](const leg_state& leg) { return leg.closed.front().date; };
  while (std::ranges::none_of(legs_, [](const leg_state& leg) { return leg.closed.empty(); })) {
    const auto [first, last] = std::ranges::minmax_element(legs_, {}, oldest);
    if (oldest(*first) == oldest(*last)) return true;
    first->closed.pop_front();
  }
  return false;
}

bool session_sampler::take_oldest(price_sample& sample) {
  if (legs_.size() > 1 && !line_up_legs()) return false;
  const std::chrono::sys_days date = legs_.front().closed.front().date;
  last_end_ = legs_.front().closed.front().end;
  double* price = prices_.data();
  for (leg_state& leg : legs_) {
    *price++ = leg.closed.front().price;
    leg.closed.pop_front();
  }
  const bool after_break = last_sample_ && date > *last_sample_ + std::chrono::days{settings_->max_gap};
  last_sample_ = date;
  sample = {date, date, prices_, {.after_break = after_break}};
  return true;
}

void session_sampler::adjust(std::size_t leg, const linear_map& change, timestamp before) noexcept {
  leg_state& state = legs_[leg];
  if (state.open && state.open->end < before) state.open->price = change(state.open->price);
  for (day_price& each : state.closed.waiting()) {
    if (each.end < before) each.price = change(each.price);
  }
}

}  // namespace tickfit
