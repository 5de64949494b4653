#pragma once
#include <string>
#include <string_view>

namespace tickfit {

/// The report's HTML, with its style, its scripts and `json` inside. It may load nothing else.
[[nodiscard]] std::string single_page(std::string_view json);

}  // namespace tickfit
