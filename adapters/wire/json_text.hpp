#pragma once
#include <cstdint>
#include <string>
#include <string_view>

namespace tickfit {

/// The shortest digits that read back as the same double, or null if it is not finite.
void append_number(std::string& out, double value);
void append_integer(std::string& out, std::int64_t value);
/// `text`, which is UTF-8, in quotes.
void append_json_string(std::string& out, std::string_view text);

}  // namespace tickfit
