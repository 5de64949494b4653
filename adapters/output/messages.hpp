#pragma once

#include "adapters/text/json_writer.hpp"
#include "tickfit/engine/estimate.hpp"

/// Estimates and alerts as JSON, the same on the bus, in a replay's files and on the pages.
namespace tickfit {

/// Appends "est.<fit>.<series> ".
void append_estimate_topic(std::string& out, std::string_view fit, std::string_view series);
/// Appends "alert.<kind>.<series> ".
void append_alert_topic(std::string& out, const alert& change);

/// Appends "mark.<series> ".
void append_mark_topic(std::string& out, std::string_view series);

// These three write the members of an object, to which the caller may add more.
/// `with_curves` needs a `solve_record` that has them.
void write_estimate(json_writer& json, const solve_result& solve, const estimate& result, bool with_curves);
void write_alert(json_writer& json, const alert& change);
void write_mark(json_writer& json, const mark& present);

// These two write one value.
void write_quantity(json_writer& json, const quantity& number);
void write_flags(json_writer& json, flag_set flags);

/// "up" or "down", where a change of volatility begins.
[[nodiscard]] std::optional<std::string_view> direction_of(const alert& change);
/// What happened, for a person to read.
[[nodiscard]] std::string alert_text(const alert& change);

}  // namespace tickfit
