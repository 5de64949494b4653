#pragma once
#include <string>
#include <string_view>

namespace tickfit {

/// Appends `text` with each space, '%' and control byte as %XX, so that it cannot end a topic.
void append_percent_escaped(std::string& out, std::string_view text);

/// `text` with each %XX undone; the result may live in `buffer`. A '%' that starts no escape stands.
[[nodiscard]] std::string_view percent_unescaped(std::string_view text, std::string& buffer);

}  // namespace tickfit
