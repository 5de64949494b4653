#pragma once
#include "adapters/text/calendar_text.hpp"

#include <array>
#include <string>

namespace tickfit {

enum class time_format : std::uint8_t {
  automatic,  ///< a written date, or an epoch number in the unit that its size suggests
  text,
  seconds,
  milliseconds,
  microseconds,
  nanoseconds,
  seconds_of_day,
  milliseconds_of_day,
  spreadsheet_days,
  time_of_day,  ///< HHMMSS and 0, 3, 6 or 9 more digits, perhaps without the leading zero; or with colons
};

/// The words for `time_format` in flags and layouts, in its order.
inline constexpr auto time_format_names = std::to_array<std::string_view>(
    {"auto", "text", "s", "ms", "us", "ns", "seconds-of-day", "milliseconds-of-day", "spreadsheet", "time-of-day"});

/// How an input writes its times.
struct time_options {
  tickfit::time_format time_format = time_format::automatic;
  std::optional<tickfit::date_order> date_order;
  std::string zone = "UTC";    ///< of times that carry no offset and are not epoch numbers
  std::chrono::sys_days date;  ///< of times that have none
  bool newest_first = false;   ///< decides the order of the two hours that a change of clocks repeats
  bool wall_clock = false;     ///< written times are read as if in UTC, whatever their offset or zone

  bool operator==(const time_options&) const = default;
};

}  // namespace tickfit
