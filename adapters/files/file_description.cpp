#include "adapters/files/file_description.hpp"

#include "adapters/files/column_choice.hpp"
#include "adapters/files/spelling.hpp"
#include "adapters/files/tick_spacing.hpp"
#include "adapters/mapping/record_decoder.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> read_head(line_reader& lines) {
  constexpr std::size_t most_lines = 2000;
  constexpr std::size_t most_bytes = std::size_t{1} << 20U;
  constexpr std::size_t fewest_lines = 4;
  std::vector<std::string> head;
  lines.remember();
  for (std::string_view line; head.size() < most_lines &&
                              (lines.remembered_bytes() < most_bytes || head.size() < fewest_lines) &&
                              lines.next(line);) {
    head.emplace_back(line);
  }
  lines.rewind();
  return head;
}

std::string field_of(column_choice::column column) {
  return column ? std::to_string(*column + 1) : "";
}

/// A point, unless the prices or the other numbers prove a comma.
char find_decimal_mark(const table_shape& table, const column_choice& columns, const std::string& place) {
  std::vector<std::string_view> prices;
  std::vector<std::string_view> numbers;
  for (std::size_t column = 0; column < table.kinds.size(); ++column) {
    const bool is_price = column == columns.bid || column == columns.ask ||
                          std::ranges::count(columns.prices, column, &column_choice::price_column::column) > 0;
    if (is_price || table.kinds[column] == cell_kind::number)
      std::ranges::copy(table.values(column), std::back_inserter(is_price ? prices : numbers));
  }
  if (const auto mark = decimal_mark_of(prices)) return *mark;
  if (const auto mark = decimal_mark_of(numbers)) return *mark;
  const auto with_comma = std::ranges::find_if(
      prices, [](std::string_view cell) { return cell.find(',') != std::string_view::npos && is_digit(cell.back()); });
  if (with_comma == prices.end()) return '.';
  throw data_error(
      fmt::format("{}: the comma in '{}' may mark decimals or thousands; give --decimal comma or --decimal point",
                  place, printable(*with_comma)));
}

/// Reads on through the whole file if its first lines do not tell.
date_order find_date_order(const file_description& file, const table_shape& table, std::size_t column,
                           const std::string& place) {
  std::string_view doubtful;
  int lead_of_day_first = 0;
  for (const std::string_view cell : table.values(column)) {
    const date_evidence evidence = date_order_of(cell);
    if (evidence.proves) lead_of_day_first += evidence.proves == date_order::day_first ? 1 : -1;
    if (evidence.ambiguous && doubtful.empty()) doubtful = cell;
  }
  if (lead_of_day_first != 0) return lead_of_day_first > 0 ? date_order::day_first : date_order::month_first;
  const bool dotted = doubtful.find('.') <= 2;  // whoever writes dates with dots puts the day first
  const std::vector<std::string_view> cells = table.values(column);
  const bool same_day_and_month =
      !cells.empty() && cells.front().find_first_of("/-") <= 2 && is_digit(cells.front().at(3));
  if (dotted || (doubtful.empty() && !same_day_and_month)) return date_order::day_first;

  if (std::filesystem::is_regular_file(file.path)) {
    line_reader lines(file.path);
    row_splitter splitter(table.separator);
    bool any_doubt = false;
    for (std::string_view line; lines.next(line);) {
      if (lines.line_number() <= table.first_line || splitter.split(line) <= column) continue;
      const date_evidence evidence = date_order_of(splitter.fields()[column + 1]);
      if (evidence.proves) return *evidence.proves;
      any_doubt = any_doubt || evidence.ambiguous;
    }
    if (!any_doubt) return date_order::day_first;
  }
  throw data_error(
      fmt::format("{}: '{}' may have the day or the month first; give --dates day-first or --dates month-first", place,
                  printable(doubtful.empty() ? cells.front() : doubtful)));
}

void describe_times(file_description& file, const table_shape& table, const column_choice& columns,
                    const read_options& options, const std::string& place) {
  layout& read = file.layout;
  file.timed = columns.time.has_value();
  read.zone = options.zone;
  read.time_format = options.time_format;
  if (!columns.time) return;
  if (read.time_format == time_format::automatic) {
    read.time_format = columns.date
                           ? time_format::text
                           : time_format_of(table.values(*columns.time), columns.time_role == column_role::date);
  }
  read.date_order = options.date_order ? *options.date_order
                                       : find_date_order(file, table, columns.date.value_or(*columns.time), place);
  const bool of_day =
      read.time_format == time_format::seconds_of_day || read.time_format == time_format::milliseconds_of_day;
  if (columns.date || !(of_day || table.kinds[*columns.time] == cell_kind::clock)) return;
  const auto date = options.date ? options.date : date_in_name(file.path);
  if (!date)
    throw data_error(place +
                     ": the times have no date, and the file's name has none; give one, as in --date 2024-01-31");
  read.date = *date;
}

void describe_records(file_description& file, const column_choice& columns, const std::string& given_name) {
  record_layout record;
  record.time = field_of(columns.time);
  record.date = field_of(columns.date);
  record.symbol = field_of(columns.symbol);
  record.bid = field_of(columns.bid);
  record.ask = field_of(columns.ask);
  record.name = given_name.empty() ? symbol_from_name(file.path) : given_name;
  file.named_by_file = given_name.empty() && !columns.symbol;
  if (columns.prices.empty()) file.layout.records.push_back(record);
  for (const auto& [column, symbol] : columns.prices) {
    record.price = field_of(column);
    if (columns.prices.size() > 1 && columns.symbol) record.suffix = "." + symbol;
    if (!symbol.empty() && (given_name.empty() || columns.prices.size() > 1)) {
      record.name = symbol;
      file.named_by_file = false;
    }
    file.layout.records.push_back(record);
  }
}

/// Reads the first rows, to see which way time runs and how far apart they are.
void describe_spacing(file_description& file, std::span<const std::string> rows, const column_choice& columns) {
  constexpr duration nearly_a_day = 20h;
  symbol_table symbols(rows.size() * file.layout.records.size());
  input_counts ignored;
  record_decoder decoder(file.layout, symbols, ignored);
  std::vector<tick> ticks;
  for (const std::string& row : rows) {
    const std::string padded = row + std::string(record_padding, '\0');
    static_cast<void>(decoder.decode({padded.data(), row.size()}, ticks));
  }
  const tick_spacing spacing = spacing_of(ticks);
  const bool daily = spacing.median >= nearly_a_day;
  file.layout.newest_first = spacing.newest_first;
  file.bars = !file.timed || columns.has_open || daily;
  // A daily bar keeps its date, unless the file calls that its opening time.
  const bool stamped_at_open = columns.time_role == column_role::bar_start ||
                               (columns.has_open && !daily && columns.time_role != column_role::bar_end);
  if (stamped_at_open) file.bar_length = spacing.shortest_usual;
}

}  // namespace

std::string file_description::columns_in_words() const {
  constexpr std::size_t most_listed = 8;
  const auto name_of = [this](const std::string& field) {
    const std::size_t column = std::stoul(field) - 1;
    return column < column_names.size() && !column_names[column].empty() ? printable(column_names[column])
                                                                         : "column " + field;
  };
  const record_layout& first = layout.records.front();
  std::string words = !timed
                          ? "no time column"
                          : "time = " + (first.date.empty() ? "" : name_of(first.date) + " and ") + name_of(first.time);
  if (!first.symbol.empty()) words += ", symbol = " + name_of(first.symbol);
  if (first.price.empty())
    return fmt::format("{}, price = mid of {} and {}", words, name_of(first.bid), name_of(first.ask));
  words += ", price = " + name_of(first.price);
  for (std::size_t i = 1; i < std::min(layout.records.size(), most_listed); ++i)
    words += " | " + name_of(layout.records[i].price);
  return layout.records.size() > most_listed ? words + " | ..." : words;
}

file_description describe_file(line_reader& lines, const read_options& options) {
  file_description file;
  file.path = lines.source().path();
  const std::vector<std::string> head = read_head(lines);
  const auto first_text = std::ranges::find_if(head, [](const std::string& line) { return !trimmed(line).empty(); });
  if (first_text == head.end()) throw data_error(file.path + ": the file is empty");
  const std::optional<table_shape> table = find_table(head, options.separator);
  if (!table) {
    throw data_error(fmt::format("{}:{}: no row holds a price. The file begins\n  {}", file.path,
                                 first_text - head.begin() + 1, printable(*first_text)));
  }
  const std::string place = fmt::format("{}:{}", file.path, table->first_line + 1);
  const column_choice columns = choose_columns(*table, options.fields, place);

  file.lines_before_data = table->first_line;
  file.column_names = table->names;
  if (table->first_line > 0) file.header_line = head[table->first_line - 1];
  file.layout.separator = table->separator;
  file.layout.min_columns = table->min_columns;
  file.layout.max_columns = table->kinds.size();
  file.layout.decimal_mark = options.decimal_mark ? *options.decimal_mark : find_decimal_mark(*table, columns, place);
  describe_times(file, *table, columns, options, place);
  describe_records(file, columns, options.fields.name);
  describe_spacing(file, std::span{head}.subspan(table->first_line), columns);
  return file;
}

}  // namespace tickfit
