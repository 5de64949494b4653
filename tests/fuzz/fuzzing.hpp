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
  for (const built_in_layout& each : built_in_layouts()) {
    const bool refuses = each.toml.find("refusal =") != std::string_view::npos;
    all.emplace_back().add({"layout", refuses ? "none" : std::string(each.name), "layout"});
  }
  return all;
}

/// An input's first byte chooses among them: '0' is the first, and the bytes from 'a' on count on from it.
inline std::size_t chosen(char first, std::size_t choices) {
  return static_cast<unsigned char>(first) >= 'a' ? (static_cast<unsigned char>(first) - std::size_t{'a'} + 1) % choices
                                                  : 0;
}

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace tickfit::fuzzing
