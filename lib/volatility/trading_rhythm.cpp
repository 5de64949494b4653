#include "tickfit/volatility/trading_rhythm.hpp"

#include <algorithm>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

constexpr duration whole_day = 24h;
constexpr duration nearly_a_day = 20h;

double in_seconds(duration length) noexcept {
  return std::chrono::duration<double>(length).count();
}

/// In (0, 24h], since a sample ends its step.
duration within_day(duration since_midnight) noexcept {
  if (since_midnight > 0s && since_midnight <= whole_day) return since_midnight;
  return whole_day - (whole_day - since_midnight % whole_day) % whole_day;
}

/// From 6:00 UTC on, when Friday has ended everywhere.
bool is_on_saturday(timestamp time) noexcept {
  const auto date = std::chrono::floor<std::chrono::days>(time);
  return std::chrono::weekday{date} == std::chrono::Saturday && time - date >= 6h;
}

}  // namespace

[[gnu::flatten]] trading_rhythm::passage trading_rhythm::push(const market_sample& next) noexcept {
  constexpr duration shortest_night = 4h;
  constexpr duration longest_gap = std::chrono::years{10};
  constexpr int steps_in_a_silence = 8;
  const duration gap = std::clamp(next.time, last_.time, last_.time + longest_gap) - last_.time;
  const bool is_silence = !step_ && steps_ > 0 && gap > steps_in_a_silence * step_length();
  const bool is_night = gap >= shortest_night && (next.after_break || is_silence) && !is_daily();
  passage found = is_night ? passage::night : next.after_break ? passage::pause : passage::step;
  if (!started_) {
    found = passage::pause;
    is_counted_ = !step_ && next.time >= timestamp{} && next.time < timestamp{whole_day};
    open_ = next.time;
    open_time_of_day_ = within_day(next.time - next.midnight);
  } else if (found == passage::night) {
    end_session(next);
  } else if (found == passage::step) {
    ++steps_;
    stepped_seconds_ += in_seconds(gap);
    // A market that stays open over midnight starts its day there, unless it has nights.
    if (next.midnight != last_.midnight && (nights_ == 0 || usual_stretch() > whole_day || next.close))
      found = passage::new_day;
    saturday_steps_ += is_on_saturday(is_daily() ? next.midnight + 12h : next.time) ? 1 : 0;
  }
  started_ = true;
  // The sample has just been written member by member, and one wide copy would wait for those stores.
  last_.time = next.time;
  last_.midnight = next.midnight;
  if (next.close || last_.close) last_.close = next.close;
  if (next.day_length || last_.day_length) last_.day_length = next.day_length;
  time_of_day_ = within_day(next.time - next.midnight - shift_);
  return found;
}

[[gnu::noinline]] void trading_rhythm::end_session(const market_sample& next) noexcept {
  constexpr duration shortest_weekend = 36h;
  constexpr duration summer_time = 1h;
  constexpr duration tolerance = 2min;
  constexpr duration longest = std::chrono::weeks{1};
  stretches_[nights_ % stretches_.size()] = std::clamp(last_.time, open_, open_ + longest) - open_;
  const duration moved = within_day(next.time - next.midnight - shift_) - open_time_of_day_;
  if (nights_ > 0 && std::chrono::abs(std::chrono::abs(moved) - summer_time) <= tolerance)
    shift_ = (shift_ + (moved > 0s ? summer_time : -summer_time)) % whole_day;
  if (next.time >= last_.time + shortest_weekend) week_close_ = last_.time;
  ++nights_;
  open_ = next.time;
  open_time_of_day_ = within_day(next.time - next.midnight - shift_);
}

bool trading_rhythm::is_daily() const noexcept {
  return step_length() >= nearly_a_day;
}

std::optional<duration> trading_rhythm::since_night() const noexcept {
  if (nights_ == 0) return std::nullopt;
  return std::clamp(last_.time, open_, open_ + whole_day) - open_;
}

duration trading_rhythm::step_length() const noexcept {
  if (step_ || steps_ == 0) return step_.value_or(0s);
  return std::chrono::round<duration>(std::chrono::duration<double>(stepped_seconds_ / steps_));
}

/// The median of the last three, so that a half day changes nothing. Of fewer, the first may have been cut short,
/// and holidays cut short those of a market that trades all week.
duration trading_rhythm::usual_stretch() const noexcept {
  const auto [a, b, c] = stretches_;
  if (const duration longest = std::max({a, b, c}); longest > whole_day || nights_ < stretches_.size()) return longest;
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

duration trading_rhythm::session_length() const noexcept {
  if (last_.day_length) return *last_.day_length;
  const duration so_far = std::clamp(last_.time, open_, open_ + whole_day) - open_;
  return nights_ == 0
             ? whole_day
             : std::clamp(std::max(usual_stretch(), so_far), step_length(), std::max(whole_day, step_length()));
}

std::optional<duration> trading_rhythm::until_night() const noexcept {
  if (nights_per_day() == 0) return std::nullopt;
  const bool closes_daily = last_.close && session_length() <= nearly_a_day;
  const bool closes_weekly = week_close_ && usual_stretch() > whole_day;
  const timestamp usual_close = closes_weekly ? *week_close_ + std::chrono::weeks{1} : open_ + usual_stretch();
  const duration left = (closes_daily ? *last_.close : usual_close) - last_.time;
  return left >= 0s ? std::optional{left} : std::nullopt;
}

double trading_rhythm::nights_per_day() const noexcept {
  if (is_daily()) return 0;
  if (last_.day_length && *last_.day_length <= nearly_a_day) return 1;
  return nights_ == 0 ? 0 : std::min(1.0, in_seconds(whole_day) / std::max(1.0, in_seconds(usual_stretch())));
}

double trading_rhythm::days_per_year() const noexcept {
  constexpr double trading_days = 252;
  constexpr double calendar_days = 365;
  constexpr double least_saturday_share = 0.05;
  constexpr duration under_a_week = 24h * 5;
  if (step_length() >= under_a_week) return in_seconds(std::chrono::years{1}) / in_seconds(step_length());
  const bool never_closes = !is_daily() && nights_ == 0 && !last_.day_length;
  return never_closes || saturday_steps_ > least_saturday_share * steps_ ? calendar_days : trading_days;
}

bool trading_rhythm::knows_day() const noexcept {
  return is_daily() || last_.day_length || nights_ > 0 ||
         (!is_counted_ && stepped_seconds_ >= in_seconds(nearly_a_day));
}

}  // namespace tickfit
