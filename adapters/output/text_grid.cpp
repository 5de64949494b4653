#include "adapters/output/text_grid.hpp"

#include "adapters/text/time_text.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tickfit {
namespace {

/// In terminal columns.
std::size_t width_of(const std::string& cell) {
  const std::size_t wide_enough = 2 * cell.size();
  return wide_enough - (fmt::formatted_size("{:{}}", cell, wide_enough) - cell.size());
}

}  // namespace

std::string aligned(const std::vector<std::vector<std::string>>& rows, std::size_t left_columns) {
  constexpr std::size_t gap = 2;
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line.append(i < left_columns ? row[i] + padding : padding + row[i]).append(gap, ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string rounded(double value, double uncertainty) {
  constexpr int most_digits = 12;
  constexpr int most_plain_decimals = 7;
  constexpr double largest_plain = 1e12;
  if (value == 0) return "0";
  if (!(uncertainty > 0)) return fmt::format("{:.9g}", value);
  const auto magnitude = static_cast<int>(std::floor(std::log10(std::abs(value))));
  // The error spans 3 to 30 units of the last digit shown.
  const int last_place =
      std::max(static_cast<int>(std::floor(std::log10(uncertainty / 3))), magnitude - most_digits + 1);
  if (std::abs(value) >= largest_plain || (last_place < -most_plain_decimals && magnitude < -2) ||
      (last_place < -5 && magnitude < -4)) {
    return fmt::format("{:.{}e}", value, std::max(0, magnitude - last_place));
  }
  const std::string text = fmt::format("{:.{}f}", value, std::max(0, -last_place));
  return text.find_first_of("123456789") == std::string::npos && text.front() == '-' ? text.substr(1) : text;
}

std::string short_time(timestamp moment) {
  std::string time = format_time(moment);
  constexpr std::size_t date_size = 10;
  if (time.ends_with("T00:00:00Z")) return time.substr(0, date_size);
  std::ranges::replace(time, 'T', ' ');
  return time.substr(0, time.find_first_of(".Z"));
}

}  // namespace tickfit
