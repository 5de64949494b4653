#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace tickfit {

/// Reads 4, 0.1, "4:1", "1/10" or "3-for-2" as the shares that one becomes. Empty unless that is from 1e-6 to 1e6.
[[nodiscard]] std::optional<double> read_split_ratio(std::string_view text);

/// The same for a cell of a split column, where 0 and a missing value give 1.
[[nodiscard]] std::optional<double> read_split_cell(std::string_view text);

/// A text that reads back as the ratio: "4", or "1:3" for a reverse split.
[[nodiscard]] std::string format_split_ratio(double ratio);

}  // namespace tickfit
