#pragma once
#include <string>
#include <string_view>

namespace tickfit {

/// A report's HTML, with its style, its scripts and `json` inside. It starts the module `script`, and may load nothing
/// else.
[[nodiscard]] std::string single_page(std::string_view script, std::string_view json);

}  // namespace tickfit
