#pragma once
#include "tickfit/engine/calendar.hpp"

namespace tickfit {

/// The zone that a calendar was given by `hours_zone` or `zone`; "UTC" for one that no settings made. The text lives as
/// long as the calendar.
[[nodiscard]] std::string_view zone_of(const trading_calendar& calendar) noexcept;

}  // namespace tickfit
