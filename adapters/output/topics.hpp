#pragma once
#include <string_view>

/// A message is one frame: a topic, a space, a payload. docs/wire.md gives each payload.
namespace tickfit::topics {

// These go on with a symbol, a partition, or a fit or kind and a series.
inline constexpr std::string_view tick = "tick.";
inline constexpr std::string_view adjust = "adjust.";
inline constexpr std::string_view batch = "batch.";
inline constexpr std::string_view estimate = "est.";
inline constexpr std::string_view mark = "mark.";
inline constexpr std::string_view alert = "alert.";

// These are whole, space included.
inline constexpr std::string_view status = "status ";
inline constexpr std::string_view recording = "recording ";

}  // namespace tickfit::topics
