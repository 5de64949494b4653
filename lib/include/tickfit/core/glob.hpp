#pragma once
#include <string_view>

namespace tickfit {

/// In a pattern '*' stands for any bytes and '?' for one; all else stands for itself.
[[nodiscard]] bool glob_matches(std::string_view pattern, std::string_view text) noexcept;

/// What every match of the pattern begins with.
[[nodiscard]] inline std::string_view glob_prefix(std::string_view pattern) noexcept {
  return pattern.substr(0, pattern.find_first_of("*?"));
}

}  // namespace tickfit
