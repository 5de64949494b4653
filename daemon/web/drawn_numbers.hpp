#pragma once
#include "tickfit/core/tick.hpp"

#include <span>
#include <string>

namespace tickfit {

/// Appends a JSON array with the digits that a chart can show: each number is within 1e-4 of the range of them
/// all. One that is not finite is null.
void append_drawn(std::string& out, std::span<const double> values);

/// Appends the milliseconds since 1970, as JavaScript counts time.
void append_milliseconds(std::string& out, timestamp time);

}  // namespace tickfit
