#pragma once
#include "adapters/settings/setting_list.hpp"

namespace tickfit {

struct built_in_layout {
  std::string_view name;
  std::string_view toml;
};

[[nodiscard]] std::span<const built_in_layout> built_in_layouts();

/// The built-in layout that `name` gives; a usage_error if there is none.
[[nodiscard]] const built_in_layout& find_built_in_layout(const setting& name);

/// The settings of a built-in layout, or of the TOML file at that path.
[[nodiscard]] setting_list load_layout(const setting& name);

}  // namespace tickfit
