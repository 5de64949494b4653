#pragma once
#include "tickfit/core/tick.hpp"

#include <optional>
#include <string_view>

namespace tickfit {

/// How to read a date such as 01/02/2024. Dates that begin with the year or name the month need none.
enum class date_order : std::uint8_t { day_first, month_first };

/// Takes a date off the front of `text`: 2024-01-31, 2024.01.31, 20240131, 2024-01, 31.01.2024, 1/31/24,
/// 31-Jan-2024, Jan 31, 2024 and the like, perhaps after a weekday. Two-digit years are 1950 to 2049.
/// With no order given, dots put the day first, and a date that needs an order is refused.
[[nodiscard]] std::optional<std::chrono::sys_days> take_date(std::string_view& text,
                                                             std::optional<date_order> order) noexcept;

struct clock_reading {
  duration since_midnight{};
  std::optional<std::chrono::minutes> utc_offset;
};

/// Reads the whole of `text` as a time of day: 9:30, 09:30:00.123, 093000123 or 9:30:00 PM, perhaps
/// followed by Z, UTC, GMT or an offset.
[[nodiscard]] bool read_clock(std::string_view text, clock_reading& reading) noexcept;

/// Reads the whole of `text` as Z, UTC, +05:30, -0500, UTC-5 or the like.
[[nodiscard]] std::optional<std::chrono::minutes> read_utc_offset(std::string_view text) noexcept;

/// Takes a zone's name or abbreviation off the end of a time of day: "09:30 US/Eastern", "09:30 EDT" or
/// "09:30+01:00[Europe/Paris]". Empty if there is none. The name is not looked up.
[[nodiscard]] std::string_view take_zone_name(std::string_view& text) noexcept;

/// The offset of an abbreviation, such as EDT, that has only one. CST, PST and IST have several.
[[nodiscard]] std::optional<std::chrono::minutes> offset_of_abbreviation(std::string_view name) noexcept;

/// Reads the whole of `text` as a decimal count of `unit`, digit by digit: a double would lose nanoseconds.
[[nodiscard]] bool read_count(std::string_view text, duration unit, duration& length) noexcept;

}  // namespace tickfit
