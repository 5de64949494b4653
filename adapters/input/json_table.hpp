#pragma once
#include "adapters/input/table_shape.hpp"

namespace tickfit {

/// Whether most of the lines hold a JSON object or array.
[[nodiscard]] bool holds_json(std::span<const std::string> lines);

/// JSON lines as a table whose columns are named by their pointers, so that they are recognised as a header's are.
/// Each element of an array that has a time or a symbol of its own is a row.
[[nodiscard]] std::optional<table_shape> tabulate_json(std::span<const std::string> lines, const read_options& options);

}  // namespace tickfit
