#pragma once
#include "adapters/text/json_writer.hpp"

#include <span>

namespace tickfit {

/// An array with the digits that a chart can show: each number is within 1e-4 of the range of them all. One that is
/// not finite is null.
void write_drawn(json_writer& json, std::span<const double> values);

/// Since 1970, as JavaScript counts time.
[[nodiscard]] double milliseconds_of(timestamp time) noexcept;

}  // namespace tickfit
