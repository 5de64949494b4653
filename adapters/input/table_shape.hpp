#pragma once
#include "adapters/input/read_options.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickfit {

enum class cell_kind : std::uint8_t { missing, number, date, clock, text };

/// Where the header and the rows of a delimited file are, and what each column holds, judged from its
/// first lines. Columns are numbered from 0 here.
struct table_shape {
  using row = std::vector<std::string>;

  char separator = ',';
  std::size_t first_line = 0;  ///< of the rows, from 0
  std::vector<row> rows;       ///< a sample, each with a cell for every column
  std::size_t min_columns = 0;
  std::vector<cell_kind> kinds;
  row names;    ///< empty if there is no header
  row tickers;  ///< a second header row that names each column's symbol; mostly empty
  /// For each column of a frame that is typed as instants, the zone that gives its dates.
  std::map<std::size_t, std::string> zones = {};

  /// The sample's cells in a column, but for missing ones.
  [[nodiscard]] std::vector<std::string_view> values(std::size_t column) const;
};

/// What each column mostly holds, among the rows of that width.
[[nodiscard]] std::vector<cell_kind> column_kinds(std::span<const table_shape::row> rows, std::size_t width);

/// Empty if no line holds a number. `separator` is found if not given.
[[nodiscard]] std::optional<table_shape> find_table(std::span<const std::string> lines, std::optional<char> separator);

/// Whether a row has nothing but spaces, quotes and separators.
[[nodiscard]] inline bool is_blank_row(std::string_view line, char separator) noexcept {
  const auto is_filler = [separator](char c) {
    return c == separator || c == ' ' || c == '\t' || c == '"' || c == '\x1a';
  };
  return line.empty() || (is_filler(line.front()) && std::ranges::all_of(line, is_filler));
}

}  // namespace tickfit
