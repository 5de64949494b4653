#include "adapters/input/table_shape.hpp"

#include "adapters/input/column_names.hpp"
#include "adapters/input/row_splitter.hpp"
#include "adapters/text/calendar_text.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace tickfit {
namespace {

using cell_row = table_shape::row;

cell_kind kind_of(std::string_view cell) {
  if (is_missing_mark(cell)) return cell_kind::missing;
  double number = 0;
  if (read_number(cell, '.', number) || read_number(cell, ',', number)) return cell_kind::number;
  for (const date_order order : {date_order::day_first, date_order::month_first}) {
    if (std::string_view rest = cell; take_date(rest, order)) return cell_kind::date;
  }
  clock_reading clock;
  return read_clock(cell, clock) ? cell_kind::clock : cell_kind::text;
}

std::vector<cell_row> split_lines(std::span<const std::string> lines, char separator) {
  std::vector<cell_row> rows;
  for (const std::string& line : lines) {
    rows.push_back(is_blank_row(line, separator) || line.starts_with('#') ? cell_row{}
                                                                          : row_splitter::split_copy(line, separator));
  }
  return rows;
}

/// How many of the rows that hold a number have each width.
std::map<std::size_t, std::size_t> count_widths(std::span<const cell_row> rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const cell_row& cells : rows) {
    if (std::ranges::any_of(cells, [](const std::string& cell) { return kind_of(cell) == cell_kind::number; }))
      ++counts[cells.size()];
  }
  return counts;
}

/// Commas come late because they are also decimal marks. One column of "1,5" has no separator at all.
char find_separator(std::span<const std::string> lines) {
  constexpr std::size_t sample_lines = 200;
  constexpr char none = ';';
  const auto sample = lines.first(std::min(lines.size(), sample_lines));
  char best = ',';
  std::size_t most_rows = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    std::size_t split_rows = 0;
    for (const auto& [width, count] : count_widths(split_lines(sample, separator))) split_rows += width > 1 ? count : 0;
    if (split_rows > 2 * most_rows) {
      best = separator;
      most_rows = split_rows;
    }
  }
  const auto whole_number = [](const std::string& line) { return kind_of(trimmed(line)) == cell_kind::number; };
  const auto first_number = std::ranges::find_if(sample, whole_number);
  const auto numbers = static_cast<std::size_t>(std::ranges::count_if(sample, whole_number));
  const bool one_name = first_number != sample.begin() && std::prev(first_number)->find(best) == std::string::npos;
  return numbers > 0 && (numbers > 2 * most_rows || (one_name && numbers >= most_rows)) ? none : best;
}

bool looks_like_data(const cell_row& cells, std::span<const cell_kind> kinds) {
  bool any_value = false;
  for (std::size_t column = 0; column < kinds.size(); ++column) {
    if (kinds[column] == cell_kind::text || kinds[column] == cell_kind::missing) continue;
    const cell_kind found = column < cells.size() ? kind_of(cells[column]) : cell_kind::missing;
    if (found != kinds[column] && (found != cell_kind::missing || kinds[column] == cell_kind::date)) return false;
    any_value = any_value || found == kinds[column];
  }
  return any_value && 2 * cells.size() > kinds.size();
}

std::size_t field_names(const cell_row& cells) {
  return static_cast<std::size_t>(std::ranges::count_if(
      cells, [](const std::string& cell) { return meaning_of(cell).role != column_role::unknown; }));
}

/// How much a row looks like the header of these columns; 0 if it cannot be.
std::size_t header_score(const cell_row& cells, std::span<const cell_kind> kinds) {
  constexpr std::size_t field_name_weight = 4;
  std::size_t named_values = 0;
  for (std::size_t column = 0; column < std::min(cells.size(), kinds.size()); ++column) {
    named_values += std::size_t{!cells[column].empty() && kinds[column] != cell_kind::date};
  }
  const bool too_narrow = cells.size() + 1 < kinds.size() && field_names(cells) < 2;
  const bool only_title = kinds.size() > 1 &&
                          std::ranges::all_of(cells.begin() + 1, cells.end(), &std::string::empty) &&
                          field_names(cells) == 0;
  return named_values == 0 || too_narrow || only_title ? 0 : named_values + field_name_weight * field_names(cells);
}

bool is_ticker_row(const cell_row& cells, std::size_t width) {
  return width > 1 && cells.size() == width && plain_name(cells[0]) == "ticker" && field_names(cells) * 2 <= width &&
         std::ranges::none_of(cells, &std::string::empty);
}

/// Where the header gives several columns one name, the row above the data that tells them apart. Each of its texts
/// stands over the columns up to the next.
cell_row find_tickers(std::span<const cell_row> above, const table_shape& table) {
  const auto count_distinct = [&table](const cell_row& tickers) {
    std::set<std::pair<std::string_view, std::string_view>> headings;
    for (std::size_t column = 0; column < table.names.size(); ++column)
      headings.emplace(tickers[column], table.names[column]);
    return headings.size();
  };
  const std::size_t width = table.names.size();
  if (count_distinct(cell_row(width)) == width) return {};
  for (cell_row cells : above) {
    if (std::ranges::count(cells, cell_kind::date, kind_of) > 0) continue;  // It is a malformed row of data.
    cells.resize(width);
    for (std::size_t column = 1; column < width; ++column) {
      if (cells[column].empty()) cells[column] = cells[column - 1];
    }
    const auto blanks = static_cast<std::size_t>(std::ranges::count(table.names, ""));
    if (cells != table.names && count_distinct(cells) + blanks >= width &&
        count_distinct(cells) > count_distinct(cell_row(width)))
      return cells;
  }
  return {};
}

/// Reads the rows above the data, and moves `first_line` up to just below the header: what lies between
/// is then counted as malformed rather than passed over.
void read_headers(std::span<const cell_row> above, std::span<const std::string> lines, table_shape& table) {
  const std::size_t width = table.kinds.size();
  std::size_t best_score = 0;
  std::size_t below_header = 0;
  for (std::size_t line = 0; line < above.size(); ++line) {
    std::string_view text = lines[line];
    const bool commented = consume(text, "#");
    const cell_row cells = commented ? row_splitter::split_copy(text, table.separator) : above[line];
    if (cells.empty()) continue;
    const bool names_index = field_names(cells) == 1 && width > 1 &&
                             std::ranges::all_of(cells.begin() + 1, cells.end(), &std::string::empty);
    const std::size_t score = header_score(cells, table.kinds);
    if (is_ticker_row(cells, width) && table.kinds[0] == cell_kind::date) {
      table.tickers = cells;
    } else if (score > 0 && score >= best_score) {
      best_score = score;
      table.names = cells;
    } else if (!names_index) {
      continue;
    }
    below_header = line + 1;
  }
  if (table.names.empty()) return;
  if (field_names(table.names) > 0) table.first_line = below_header;
  if (table.tickers.empty() && field_names(table.names) > 1) table.tickers = find_tickers(above, table);
  // R leaves the column of row names, which it quotes, out of the header.
  if (table.names.size() + 1 == width && table.kinds.back() != cell_kind::missing &&
      lines[above.size()].starts_with(R"("1")")) {
    table.names.insert(table.names.begin(), "");
  }
}

}  // namespace

std::vector<std::string_view> table_shape::values(std::size_t column) const {
  std::vector<std::string_view> found;
  for (const cell_row& cells : rows) {
    if (column < cells.size() && !is_missing_mark(cells[column])) found.emplace_back(cells[column]);
  }
  return found;
}

/// Titles and headers come first, so columns are judged by the later rows.
std::vector<cell_kind> column_kinds(std::span<const cell_row> rows, std::size_t width) {
  constexpr std::size_t most_judged = 400;
  std::vector<const cell_row*> full;
  for (const cell_row& cells : rows) {
    if (cells.size() == width) full.push_back(&cells);
  }
  const auto judged = std::span{full}.last(std::min(most_judged, (full.size() + 1) / 2));
  std::vector<cell_kind> kinds(width, cell_kind::missing);
  for (std::size_t column = 0; column < width; ++column) {
    std::map<cell_kind, std::size_t> counts;
    for (const cell_row* cells : judged) ++counts[kind_of((*cells)[column])];
    counts.erase(cell_kind::missing);
    if (counts.empty()) {
      // An instrument that stopped has values in the earlier rows alone. One value could be a header.
      for (const cell_kind kind : {cell_kind::date, cell_kind::number}) {
        const auto has_it = [column, kind](const cell_row* cells) { return kind_of((*cells)[column]) == kind; };
        if (std::ranges::count_if(full, has_it) > 1) kinds[column] = kind;
      }
      continue;
    }
    if (const auto text = counts.find(cell_kind::text); text != counts.end())
      text->second /= 4;  // junk rows are text too
    kinds[column] = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  }
  return kinds;
}

std::optional<table_shape> find_table(std::span<const std::string> lines, std::optional<char> separator) {
  constexpr std::size_t usual_one_in = 20;  // a width this common is not malformed
  table_shape table;
  table.separator = separator ? *separator : find_separator(lines);
  std::vector<cell_row> rows = split_lines(lines, table.separator);
  const auto widths = count_widths(rows);
  if (widths.empty()) return std::nullopt;
  std::size_t width = 0;
  std::size_t most = 0;
  for (const auto& [each, count] : widths) {
    if (count < most) continue;
    width = each;
    most = count;
  }
  table.kinds = column_kinds(rows, width);

  const auto first =
      std::ranges::find_if(rows, [&](const cell_row& cells) { return looks_like_data(cells, table.kinds); });
  if (first == rows.end()) return std::nullopt;
  table.first_line = static_cast<std::size_t>(first - rows.begin());
  std::copy_if(std::make_move_iterator(first), std::make_move_iterator(rows.end()), std::back_inserter(table.rows),
               [](const cell_row& cells) { return !cells.empty(); });
  read_headers({rows.begin(), first}, lines, table);

  table.min_columns = width;
  for (const auto& [each, count] : widths) {
    if (count > 2 && count * usual_one_in >= most) table.min_columns = std::min(table.min_columns, each);
  }
  while (table.min_columns > 1 && table.kinds[table.min_columns - 1] == cell_kind::missing) --table.min_columns;
  table.kinds.resize(std::max(width, table.names.size()), cell_kind::missing);
  for (cell_row& cells : table.rows) cells.resize(table.kinds.size());
  return table;
}

}  // namespace tickfit
