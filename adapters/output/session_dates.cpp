#include "adapters/output/session_dates.hpp"

#include "tickfit/engine/settings.hpp"

namespace tickfit {
namespace {

bool is_utc_midnight(timestamp time) {
  return time == std::chrono::floor<std::chrono::days>(time);
}

/// An estimate from the bus has no calendar. Other sessions end as long after their date as its own did, give or take
/// the hour of summer time.
std::optional<timestamp> session_ending_like(timestamp time, const solve_result& solve) {
  using namespace std::chrono_literals;
  if (!is_utc_midnight(solve.as_of) || solve.unit == "s" || solve.time <= solve.as_of) return std::nullopt;
  const duration delay = solve.time - solve.as_of;
  if (delay >= 48h) return std::nullopt;
  for (const std::chrono::hours summer_time : {0h, 1h, -1h}) {
    if (const timestamp date = time - delay + summer_time; is_utc_midnight(date)) return date;
  }
  return std::nullopt;
}

}  // namespace

bool is_dated(const series_settings& settings, timestamp newest_sample) {
  return settings.by_session() || (!settings.step && settings.bars && is_utc_midnight(newest_sample));
}

std::optional<timestamp> session_ending_at(timestamp time, const solve_result& solve) {
  if (solve.settings == nullptr) return session_ending_like(time, solve);
  if (!is_dated(*solve.settings, solve.as_of)) return std::nullopt;
  const trading_day day = solve.settings->calendar().day_at_or_after(time - std::chrono::microseconds{1});
  return day.end() == time ? std::optional<timestamp>{day.date} : std::nullopt;
}

}  // namespace tickfit
