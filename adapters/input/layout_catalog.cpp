#include "adapters/input/layout_catalog.hpp"

#include "adapters/settings/config_file.hpp"

#include <algorithm>
#include <array>

namespace tickfit {

using namespace std::string_view_literals;

std::span<const built_in_layout> built_in_layouts() {
  static constexpr auto layouts = std::to_array<built_in_layout>({
#include "built_in_layouts.inc"
  });
  return layouts;
}

const built_in_layout& find_built_in_layout(const setting& name) {
  std::vector<std::string_view> names;
  std::ranges::transform(built_in_layouts(), std::back_inserter(names), &built_in_layout::name);
  return built_in_layouts()[name.choice(names)];
}

setting_list load_layout(const setting& name) {
  if (name.value.find_first_of("./") != std::string::npos) return read_config(name.path(), config_kind::layout);
  const built_in_layout& layout = find_built_in_layout(name);
  return parse_config(layout.toml, "layout " + name.value, config_kind::layout);
}

}  // namespace tickfit
