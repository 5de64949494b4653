#pragma once
#include "tickfit/engine/calendar.hpp"

namespace tickfit {

/// The zone that a calendar was given by `hours_zone` or `zone`; "UTC" for one that no settings made. The text lives as
/// long as the calendar.
[[nodiscard]] std::string_view zone_of(const trading_calendar& calendar) noexcept;

/// The flags that give its usual week, each after a space. Empty for a calendar that no settings made.
[[nodiscard]] std::string hours_as_flags(const trading_calendar& calendar);

}  // namespace tickfit
