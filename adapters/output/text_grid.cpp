#include "adapters/output/text_grid.hpp"

#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <span>

namespace tickfit {
namespace {

constexpr std::size_t column_gap = 2;

/// In terminal columns.
std::size_t width_of(std::string_view cell) {
  const std::size_t wide_enough = 2 * cell.size();
  return wide_enough - (fmt::formatted_size("{:{}}", cell, wide_enough) - cell.size());
}

std::vector<std::size_t> column_widths(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  return widths;
}

/// The first column and those in [first, end), without the rows that are empty in the latter.
std::vector<std::vector<std::string>> block_of(const std::vector<std::vector<std::string>>& rows, std::size_t first,
                                               std::size_t end) {
  std::vector<std::vector<std::string>> block;
  for (const auto& row : rows) {
    const auto cells = std::span(row).subspan(first, end - first);
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    block.push_back({row.front()});
    block.back().insert(block.back().end(), cells.begin(), cells.end());
  }
  return block;
}

}  // namespace

std::string aligned(const std::vector<std::vector<std::string>>& rows, std::size_t left_columns) {
  const std::vector<std::size_t> widths = column_widths(rows);
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line.append(i < left_columns ? row[i] + padding : padding + row[i]).append(column_gap, ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::size_t aligned_width(const std::vector<std::vector<std::string>>& rows) {
  std::size_t total = 0;
  for (const std::size_t each : column_widths(rows)) total += each + (total > 0 && each > 0 ? column_gap : 0);
  return total;
}

std::string folded(const std::vector<std::vector<std::string>>& rows, std::size_t left_columns, std::size_t width) {
  const std::vector<std::size_t> widths = column_widths(rows);
  std::string text;
  for (std::size_t first = 1; first < widths.size();) {
    std::size_t end = first + 1;
    std::size_t used = widths.front() + column_gap + widths[first];
    for (; end < widths.size() && used + column_gap + widths[end] <= width; ++end) used += column_gap + widths[end];
    text += aligned(block_of(rows, first, end), first == 1 ? left_columns : 1);
    first = end;
  }
  return text;
}

std::string wrapped(std::string_view lines, std::size_t width) {
  constexpr std::string_view indent = "    ";
  std::string text;
  std::size_t used = 0;
  while (!lines.empty()) {
    if (consume(lines, "\n")) {
      text += '\n';
      used = 0;
      continue;
    }
    const std::size_t spaces = std::min(lines.find_first_not_of(' '), lines.size());
    std::string_view word = lines.substr(0, lines.find_first_of(" \n", spaces));  // with the spaces before it
    lines.remove_prefix(word.size());
    if (used > 0 && used + width_of(word) > width) {
      text.append("\n").append(indent);
      used = indent.size();
      word.remove_prefix(spaces);
    }
    text += word;
    used += width_of(word);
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
