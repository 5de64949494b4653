#pragma once
#include "adapters/text/zone.hpp"

#include <span>
#include <vector>

namespace tickfit {

/// Which date a time belongs to: the one that the zone's clock shows `shift` later.
struct date_rule {
  tickfit::zone zone;
  duration shift{};

  /// As midnight UTC.
  [[nodiscard]] timestamp date_of(timestamp time) const {
    return std::chrono::floor<std::chrono::days>(time + zone.offset_at(time) + shift);
  }
};

[[nodiscard]] bool all_at_midnight(std::span<const tick> ticks);

/// The shift that gives daily stamps in UTC the dates that they mean, if they are evidently midnights further east:
/// they fall late on Sundays, and not on Fridays. Else zero.
[[nodiscard]] duration shift_to_local_midnight(std::span<const tick> ticks);

/// Turns the ticks of one input's daily rows, oldest first, into `daily` ones, and drops the days without trading.
class daily_rows {
public:
  /// With `keep_stamps` it only drops.
  daily_rows(date_rule dates, bool keep_stamps) : dates_(std::move(dates)), keep_stamps_(keep_stamps) {}

  /// Returns how many it dropped.
  std::size_t apply(std::vector<tick>& ticks);

private:
  /// Notes the tick's close.
  [[nodiscard]] bool had_no_trade(const tick& next);

  date_rule dates_;
  bool keep_stamps_;
  std::vector<double> closes_;  // by `contract_table::slot_of`
  timestamp last_time_ = timestamp::min();
  timestamp last_date_;
};

}  // namespace tickfit
