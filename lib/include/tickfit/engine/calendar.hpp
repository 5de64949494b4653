#pragma once

#include "tickfit/core/tick.hpp"

#include <memory>
#include <string>

namespace tickfit {

/// The times from `open` to `close`, both included.
struct trading_session {
  timestamp open;
  timestamp close;
};

/// All the trading of one date, from its first opening to its last close, both included.
struct trading_day {
  std::chrono::sys_days date;
  timestamp midnight;  ///< at which that date begins in the market's zone
  timestamp open;
  timestamp close;

  /// When the close is known. A day that runs to its last nanosecond ends at midnight.
  [[nodiscard]] timestamp end() const noexcept { return std::chrono::ceil<std::chrono::microseconds>(close); }
};

/// Each answer must depend on nothing but its argument, since series on several threads share a calendar.
class trading_calendar {
public:
  virtual ~trading_calendar() = default;
  /// The first session that closes at or after `time`.
  [[nodiscard]] virtual trading_session session_at_or_after(timestamp time) const = 0;
  /// The first day that closes at or after `time`. By default each session is a day, dated in UTC by its close.
  [[nodiscard]] virtual trading_day day_at_or_after(timestamp time) const;
  /// A date with no trading has the whole of its day.
  [[nodiscard]] virtual trading_day day_on(std::chrono::sys_days date) const;
  [[nodiscard]] virtual bool same_as(const trading_calendar& other) const { return this == &other; }
  /// Its zone and usual hours, without holidays, in any words. Samples are kept through a change of calendar if this
  /// stays the same. By default it differs between any two objects.
  [[nodiscard]] virtual std::string usual_week() const;
};

/// Trades round the clock, in days of UTC.
[[nodiscard]] const trading_calendar& utc_days() noexcept;

/// A shared calendar, or null. Two are equal if they have the same sessions.
struct shared_calendar : std::shared_ptr<const trading_calendar> {
  shared_calendar() = default;
  template <class Calendar> shared_calendar(std::shared_ptr<Calendar> calendar) : shared_ptr(std::move(calendar)) {}

  bool operator==(const shared_calendar& other) const {
    return *this && other ? get()->same_as(*other) : get() == other.get();
  }
};

}  // namespace tickfit
