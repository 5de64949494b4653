#pragma once
#include "tickfit/engine/alert.hpp"

namespace tickfit {

/// Appends "alert.<kind>.<series> ".
void append_alert_topic(std::string& out, const alert& change);

/// Appends an alert's JSON, the same on the bus and in a replay's log.
void append_alert(std::string& out, const alert& change);

/// What happened, for a person to read.
[[nodiscard]] std::string alert_text(const alert& change);

}  // namespace tickfit
