#pragma once
#include "tickfit/core/tick.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace tickfit {

/// Appends RFC 3339 in UTC, with 0, 3, 6 or 9 decimals: as few as are exact.
void append_time(std::string& out, timestamp time);
inline constexpr std::size_t time_room = 32;
/// The same, into `time_room` bytes. Returns the end of the text.
[[nodiscard]] char* write_time(char* text, timestamp time) noexcept;
[[nodiscard]] std::string format_time(timestamp time);
/// The date in UTC, as 2024-01-31.
[[nodiscard]] std::string format_date(timestamp time);

/// Reads "250ms", "1.5h" or "1h30m". The units are ns, us, ms, s, m (or min), h and d.
[[nodiscard]] std::optional<duration> read_duration(std::string_view text);
/// In the largest of those units that keeps it whole.
[[nodiscard]] std::string format_duration(duration length);

}  // namespace tickfit
