#include "adapters/input/layout_catalog.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/output/text_grid.hpp"
#include "adapters/text/errors.hpp"
#include "daemon/commands/commands.hpp"

namespace tickfit {

void layouts_command(const invocation& call) {
  if (call.arguments.size() > 1) throw usage_error("layouts takes one name at most");
  output_file out("");
  if (call.arguments.empty()) {
    std::vector<std::vector<std::string>> rows;
    for (const built_in_layout& layout : built_in_layouts()) {
      const std::string name{layout.name};
      rows.push_back({name, load_layout({keys().layout.name, name, ""}).get(keys().description)});
    }
    out.buffer() = aligned(rows, 2);
  } else {
    out.buffer() = find_built_in_layout({keys().layout.name, call.arguments.front(), "the layout"}).toml;
  }
  out.commit();
}

}  // namespace tickfit
