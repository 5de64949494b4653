#pragma once
#include "adapters/input/table_shape.hpp"

namespace tickfit {

/// The options under the built-in layout that an input's header, first rows or name select. Empty if none does, or
/// the user has chosen for themselves. Throws a data_error if that layout is for files that hold no prices.
[[nodiscard]] std::optional<read_options> match_layout(const std::string& path, const table_shape& table,
                                                       record_format format, const read_options& options);

}  // namespace tickfit
