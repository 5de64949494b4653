#include "engine/symbol_stream.hpp"

#include <cmath>

namespace tickfit {
namespace {

using std::chrono::sys_days;

constexpr duration nearly_a_day = std::chrono::hours{20};

sys_days utc_date(timestamp time) noexcept {
  return std::chrono::floor<std::chrono::days>(time);
}

/// Within the hour that a change of clocks makes.
bool at_same_time_of_day(timestamp first, timestamp second) noexcept {
  constexpr duration day = std::chrono::days{1};
  const duration apart = std::chrono::abs((first - utc_date(first)) - (second - utc_date(second)));
  return apart == duration::zero() || apart == std::chrono::hours{1} || day - apart == std::chrono::hours{1};
}

}  // namespace

symbol_stream::symbol_stream(std::shared_ptr<const series_settings> clock, tick_counts& counts,
                             series_scheduler* scheduler)
    : counts_(&counts), scheduler_(scheduler), gate_(*clock), clock_(std::move(clock)) {}

void symbol_stream::add_route(const symbol_route& to) {
  routes_.push_back(to);
  first_target_ = routes_.front().target;
  const series_settings& settings = *to.target->info().settings;
  const bool ends_days = settings.by_session() || settings.every_session || settings.hours;
  if (ends_days && day_clock_ == nullptr) day_clock_ = &settings;
  plain_ = plain_ && !settings.by_session();
  allow_runs();
}

void symbol_stream::add_follower(const symbol_route& to) {
  followers_.push_back(to);
  allow_runs();
}

void symbol_stream::allow_runs() noexcept {
  end_run();
  run_step_ = {};
  if (routes_.size() != 1 || !followers_.empty() || routes_.front().worker == series_scheduler::at_once) return;
  const series& target = *routes_.front().target;
  const series_settings& settings = *target.info().settings;
  // A day may end within a step, and its solve then falls due with any tick.
  if (!target.is_plain() || settings.bars || settings.every_session) return;
  if (const duration step = settings.step.value_or(duration::zero()); step < split_watch::shortest_night)
    run_step_ = step;
  run_has_hours_ = static_cast<bool>(settings.hours);
}

void symbol_stream::begin_run(const tick& next) {
  if (!pending_.empty() || watch_.is_overnight(next.time) || !is_ordinary(next)) [[unlikely]] {
    deliver({next.time, next.price}, next.time);
    return;
  }
  watch_.pass(next.time, next.price);
  ++used_;
  const symbol_route& to = routes_.front();
  run_ = scheduler_->post_open(to.worker,
                               {.target = to.target, .time = next.time, .known = next.time, .value = next.price});
  if (run_ == nullptr) {
    run_step_ = {};
    return;
  }
  run_batch_ = scheduler_->batch;
  run_end_ = timestamp{step_at_or_after(next.time, run_step_) * run_step_};
}

void symbol_stream::remove_follower(const series* gone) {
  std::erase_if(followers_, [gone](const symbol_route& to) { return to.target == gone; });
}

void symbol_stream::tell_followers(const gated_tick& next) {
  const double index = next.price * shares_;
  if (!(index > 0 && usable(index))) return;
  ++used_;
  for (const symbol_route& to : followers_) {
    const trading_calendar& calendar = to.target->info().settings->calendar();
    const timestamp time = next.is_daily ? calendar.day_on(date_of(next)).close : next.time;
    if (next.is_daily || to.target->is_open(time))
      send(to, {.what = series_task::action::benchmark, .time = time, .value = index});
  }
}

void symbol_stream::add_partner(symbol_stream& partner) {
  if (std::ranges::count(partners_, &partner) == 0) partners_.push_back(&partner);
  plain_ = false;
}

void symbol_stream::carry_on_from(const symbol_stream& other) {
  gate_.carry_on_from(other.gate_);
  watch_ = other.watch_;
  past_ = other.past_;
  shares_ = other.shares_;
  closed_until_ = other.closed_until_;
  last_stamp_ = other.last_stamp_;
  last_was_alone_ = other.last_was_alone_;
  looks_daily_ = other.looks_daily_ && clock_->by_session();
}

void symbol_stream::carry_on_from(std::string_view state) {
  symbol_stream former(clock_, *counts_, scheduler_);
  state_archive::loading_from(state)(former);
  carry_on_from(former);
}

void symbol_stream::exchange_state(state_archive& archive) {
  archive(watch_, pending_, gate_, past_, shares_, unshown_since_, day_, closed_until_);
  archive(last_stamp_, last_was_alone_, looks_daily_);
}

void symbol_stream::tell(series_task::action what, timestamp time, double value) {
  for (const symbol_route& to : routes_) send(to, {.what = what, .time = time, .value = value});
}

void symbol_stream::rewind(timestamp time) {
  closed_until_ = timestamp::min();
  day_.close = timestamp::min();
  watch_.restart();
  tell(series_task::action::rewind, time);
}

/// A lone tick at midnight, when a market that is sampled by sessions is shut, can only be a daily bar.
std::optional<sys_days> symbol_stream::date_of_unmarked_close(const tick& next) const {
  if (!clock_->by_session() || !clock_->hours || next.time < last_stamp_ + nearly_a_day) return std::nullopt;
  const trading_day day = clock_->hours->day_at_or_after(next.time);
  if (next.time >= day.open) return std::nullopt;
  if (next.time == day.midnight) return day.date;
  return next.time == utc_date(next.time) ? std::optional{utc_date(next.time)} : std::nullopt;
}

inline void symbol_stream::mark_as_close(gated_tick& next, sys_days date) const {
  next.time = clock_->calendar().day_on(date).close;
  next.date = static_cast<std::int32_t>(date.time_since_epoch().count());
  next.is_daily = true;
}

void symbol_stream::push_any(const tick& next) {
  end_run();
  gated_tick gated{.time = next.time, .price = next.price, .after_roll = next.after_roll};
  if (next.kind == tick_kind::daily) {
    mark_as_close(gated, utc_date(next.time));
  } else if (const std::optional<sys_days> date = date_of_unmarked_close(next)) {
    mark_as_close(gated, *date);
  }
  const bool is_alone = next.time >= last_stamp_ + nearly_a_day;
  looks_daily_ = clock_->by_session() && is_alone && last_was_alone_ &&
                 (at_same_time_of_day(next.time, last_stamp_) ||
                  next.time == clock_->calendar().day_at_or_after(next.time).midnight);
  last_was_alone_ = is_alone;
  last_stamp_ = next.time;

  // A thin leg's tick would otherwise wait for that leg's next, and its spread go on with an old price.
  const bool is_admitted = !gated.is_daily && !gated.after_roll && gate_.admits(gated.time, gated.price);
  for (symbol_stream* const partner : partners_) {
    if (is_admitted && partner->gate_.holds_leap()) partner->gate_.release_until(gated.time, *partner);
  }
  is_admitted ? deliver(gated, gated.time) : gate_.push(gated, *counts_, *this);
}

symbol_clock symbol_stream::clock() {
  symbol_clock state{gate_.newest(), gate_.holding(), gate_.holds_far_leap(), std::nullopt, looks_daily_, used_};
  if (day_clock_ == nullptr || state.held || state.newest <= std::max(closed_until_, gate_.closed_until()))
    return state;
  if (state.newest > day_.close) day_ = day_clock_->calendar().day_at_or_after(state.newest);
  if (state.newest >= day_.open) state.day_close = day_.close;
  return state;
}

void symbol_stream::reach(timestamp time) {
  gate_.release_until(time, *this);
  if (clock().day_close != time) return;
  closed_until_ = time;
  // A series on other hours may still want the day's later ticks.
  const auto ends_now = [time](const symbol_route& to) {
    return to.target->info().settings->calendar().day_at_or_after(time).close == time;
  };
  if (std::ranges::all_of(routes_, ends_now)) gate_.close_until(time);
  for (const symbol_route& to : routes_) {
    if (ends_now(to)) send(to, {.what = series_task::action::close_until, .time = time});
  }
}

void symbol_stream::release_near() {
  if (!gate_.holds_far_leap()) gate_.release_until(timestamp::max(), *this);
}

void symbol_stream::finish() {
  gate_.finish(*counts_, *this);
  if (unshown_since_) ++counts_->unused_splits;
}

/// A date stands for the start of its trading day, which may be on the evening before.
timestamp symbol_stream::start_of(const announced_split& split) const {
  if (split.time == earliest_time || split.time != utc_date(split.time)) return split.time;
  const trading_day day = clock_->calendar().day_on(utc_date(split.time));
  return std::min(day.midnight, day.open);
}

sys_days symbol_stream::date_of(const gated_tick& next) const {
  return next.is_daily ? sys_days{std::chrono::days{next.date}} : clock_->calendar().day_at_or_after(next.time).date;
}

/// A series with no clock, or one of several days, samples a daily close by its date.
timestamp symbol_stream::sampled_time(const symbol_route& to, const gated_tick& next) noexcept {
  const std::optional<duration> step = to.target->info().settings->step;
  const bool by_date = next.is_daily && (!step || *step >= std::chrono::days{1});
  return by_date && !to.target->info().settings->by_session() ? sys_days{std::chrono::days{next.date}} : next.time;
}

void symbol_stream::announce(announced_split split) {
  constexpr std::size_t most_pending = 256;
  end_run();
  const auto is_same = [&](const announced_split& other) { return other.time == split.time; };
  const auto was_applied = [&](const past_split& past) {
    return !past.is_suspect && past.date == utc_date(split.time);
  };
  if (std::ranges::any_of(past_, was_applied)) return;
  std::erase_if(pending_, is_same);
  const bool is_past = split.time != earliest_time && watch_.last_time() >= start_of(split);
  if (is_past && confirm_suspect(split)) return;
  // One of today may still be ahead of its first price.
  if (pending_.size() == most_pending || (is_past && watch_.last_time() >= start_of(split) + std::chrono::days{1})) {
    counts_->unused_splits += std::uint64_t{split.ratio != 1};
    return;
  }
  pending_.insert(std::ranges::upper_bound(pending_, split.time, {}, &announced_split::time), split);
}

/// A split that is announced late may be one that the prices have shown. With no date, it is the newest that fits.
bool symbol_stream::confirm_suspect(const announced_split& split) {
  constexpr duration until_next_session = std::chrono::days{5};
  constexpr double tolerance = 0.15;
  const auto fits = [&](const past_split& past) {
    if (split.time == earliest_time)
      return past.is_suspect && (split.ratio == 1 || std::abs(std::log(past.ratio / split.ratio)) < tolerance);
    return past.is_suspect && past.time >= start_of(split) && past.time < start_of(split) + until_next_session;
  };
  const auto found = std::ranges::find_if(past_.rbegin(), past_.rend(), fits);
  if (found == past_.rend()) return false;
  found->is_suspect = false;
  const gated_tick first{found->time, 0, static_cast<std::int32_t>(found->date.time_since_epoch().count()),
                         found->is_daily};
  for (const symbol_route& to : routes_)
    send(to, {.what = series_task::action::confirm_split, .time = sampled_time(to, first), .value = split.ratio});
  return true;
}

bool symbol_stream::adjust_before(const gated_tick& next) {
  while (!pending_.empty() && next.time >= start_of(pending_.front()) && try_split(pending_.front(), next)) {
    pending_.erase(pending_.begin());
    unshown_since_.reset();
  }
  return !next.after_roll || roll(next);
}

bool symbol_stream::try_split(const announced_split& split, const gated_tick& next) {
  constexpr double least_visible = 0.2;  // A smaller split is lost among ordinary moves, and is taken on trust.
  const double before = watch_.last_price();
  if (before == 0) return true;  // There is nothing to restate.
  const double size = std::log(split.ratio);
  const double fall = std::log(before / next.price);
  const bool is_shown = std::abs(size) < least_visible || !(std::abs(fall - size) > std::abs(fall));
  if (split.time == earliest_time && (!is_shown || split.ratio == 1) && confirm_suspect(split)) return true;
  if (!is_shown) {
    // The prices may be adjusted already, or the day may open with old ones.
    unshown_since_ = unshown_since_.value_or(next.time);
    const bool gives_up = next.is_daily || next.time >= *unshown_since_ + nearly_a_day;
    counts_->unused_splits += std::uint64_t{gives_up};
    return gives_up;
  }
  remember({next.time, split.time == earliest_time ? date_of(next) : utc_date(split.time), split.ratio, next.is_daily,
            false});
  shares_ *= split.ratio;
  watch_.rebase(split.ratio == 1 ? next.price : before / split.ratio);
  for (const symbol_route& to : routes_) {
    if (split.ratio != 1)
      send(to, {.what = series_task::action::rescale, .time = sampled_time(to, next), .value = 1 / split.ratio});
  }
  return true;
}

/// The old prices move by the gap to the new contract. If both have a price at one time, the gap is exact. If not, it
/// includes that step's move, which is then left out.
bool symbol_stream::roll(const gated_tick& first) {
  const double before = watch_.last_price();
  if (watch_.last_time() == earliest_time) return true;
  const bool is_exact = first.time == watch_.last_time();
  for (const symbol_route& to : routes_) {
    const timestamp time = sampled_time(to, first);
    if (!to.target->takes_logarithms()) {
      send(to, {.what = series_task::action::shift, .time = time, .value = first.price - before});
    } else if (before > 0 && first.price > 0) {
      send(to, {.what = series_task::action::rescale, .time = time, .value = first.price / before});
    }
    if (!is_exact) send(to, {.what = series_task::action::break_at, .time = time});
  }
  if (before > 0 && first.price > 0) shares_ *= before / first.price;
  watch_.rebase(first.price);
  return !is_exact;
}

void symbol_stream::suspect(const gated_tick& next, double ratio) {
  const sys_days date = date_of(next);
  remember({next.time, date, ratio, next.is_daily, true});
  shares_ *= ratio;
  for (const symbol_route& to : routes_) {
    send(to, {.what = series_task::action::suspect_split,
              .date = static_cast<std::int32_t>(date.time_since_epoch().count()),
              .time = sampled_time(to, next),
              .known = std::chrono::ceil<std::chrono::microseconds>(next.time),
              .value = ratio});
  }
}

void symbol_stream::remember(const past_split& split) {
  constexpr std::size_t most_remembered = 64;
  if (past_.size() == most_remembered) past_.erase(past_.begin());
  past_.push_back(split);
}

}  // namespace tickfit
