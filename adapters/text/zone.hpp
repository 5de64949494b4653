#pragma once
#include "tickfit/core/tick.hpp"

#include <cctz/time_zone.h>
#include <string>

namespace tickfit {

using local_time = std::chrono::local_time<duration>;

/// A time zone, for turning wall-clock times into UTC and back.
class zone {
public:
  /// What a wall-clock time can mean. `earlier` < `later` in the hour that a change of clocks repeats.
  struct meanings {
    timestamp earlier;
    timestamp later;
    bool exists = true;  ///< false in the hour that a change skips; both are then the moment of the change
  };

  /// An IANA name such as "America/New_York", or a fixed offset such as "UTC-5" or "+05:30".
  /// Throws usage_error on any other text.
  explicit zone(std::string name = "UTC");

  [[nodiscard]] meanings to_utc(local_time time) {
    if (time < steady_from_ || time >= steady_until_) [[unlikely]]
      return look_up(time);
    const timestamp utc{time.time_since_epoch() - offset_};
    return {utc, utc};
  }

  [[nodiscard]] duration offset_at(timestamp time) const;

  /// Such as CST, at that time. Empty for a fixed offset.
  [[nodiscard]] std::string_view abbreviation_at(timestamp time) const;

  /// Whether one offset is known to hold through the whole hour of a time just converted.
  [[nodiscard]] bool steady_in_hour_of(local_time time) const noexcept {
    return time >= steady_from_ && time < steady_until_;
  }

  [[nodiscard]] const std::string& name() const noexcept { return name_; }

private:
  meanings look_up(local_time time);

  std::string name_;
  cctz::time_zone rules_;
  // The offset is known to hold over this stretch.
  local_time steady_from_;
  local_time steady_until_;
  duration offset_{};
};

}  // namespace tickfit
