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

/// Appends a comma, unless what follows is the first member of its object or array.
inline std::string& separate(std::string& out) {
  if (out.back() != '{' && out.back() != '[') out += ',';
  return out;
}

/// Begins a member of an object; `name` needs no escapes.
inline std::string& append_key(std::string& out, std::string_view name) {
  return separate(out).append(1, '"').append(name).append("\":");
}

/// Appends an array, calling `append(out, item)` for each item.
template <class Range, class Append> void append_array(std::string& out, const Range& items, Append append) {
  out += '[';
  for (const auto& item : items) append(separate(out), item);
  out += ']';
}

}  // namespace tickfit
