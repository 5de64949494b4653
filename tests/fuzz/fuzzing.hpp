#pragma once
#include "adapters/input/layout_catalog.hpp"
#include "tickfit/engine/settings.hpp"

#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace tickfit::fuzzing {

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// Settings with no layout, then with each built-in one.
inline std::vector<setting_list> with_each_layout() {
  std::vector<setting_list> all(1);
  for (const built_in_layout& each : built_in_layouts())
    all.emplace_back().add({"layout", std::string(each.name), "layout"});
  return all;
}

/// An input's first byte chooses among them: '0' is the first, and letters count on from 'a'.
inline std::size_t chosen(char first, std::size_t choices) {
  return first >= 'a' && first <= 'z' ? static_cast<std::size_t>(first - 'a' + 1) % choices : 0;
}

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace tickfit::fuzzing
