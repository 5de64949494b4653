#pragma once
#include "adapters/input/table_shape.hpp"
#include "adapters/input/read_options.hpp"

namespace tickfit {

/// Whether most of the lines hold a JSON object or array.
[[nodiscard]] bool holds_json(std::span<const std::string> lines);

/// JSON lines as a table whose columns are named by their pointers, so that their fields can be
/// recognised as a header's are.
[[nodiscard]] std::optional<table_shape> tabulate_json(std::span<const std::string> lines, const read_options& options);

}  // namespace tickfit
