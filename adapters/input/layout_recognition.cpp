#include "adapters/input/layout_recognition.hpp"

#include "adapters/input/format_detection.hpp"
#include "adapters/input/record_decoder.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <filesystem>
#include <fmt/core.h>

namespace tickfit {
namespace {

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

/// The first order that a date of the whole file proves; either, if no date needs one.
std::optional<date_order> search_for_date_order(const file_description& file, std::size_t column) {
  if (file.in_memory || file.layout.format != record_format::delimited || !std::filesystem::is_regular_file(file.path))
    return std::nullopt;
  line_reader lines(file.path);
  row_splitter splitter(file.layout.separator);
  bool any_doubt = false;
  for (std::string_view line; lines.next(line);) {
    if (lines.line_number() <= file.lines_before_data || splitter.split(line) <= column) continue;
    const date_evidence evidence = date_order_of(splitter.fields()[column + 1]);
    if (evidence.proves) return evidence.proves;
    any_doubt = any_doubt || evidence.ambiguous;
  }
  return any_doubt ? std::nullopt : std::optional{date_order::day_first};
}

/// Empty if the dates need no order.
std::optional<date_order> find_date_order(const file_description& file, cell_sample cells, std::size_t column,
                                          const std::string& place) {
  std::string_view doubtful;
  int lead_of_day_first = 0;
  for (const std::string_view cell : cells) {
    const date_evidence evidence = date_order_of(cell);
    if (evidence.proves) lead_of_day_first += evidence.proves == date_order::day_first ? 1 : -1;
    const auto is_date = [cell](std::optional<date_order> order) {
      std::string_view rest = cell;
      return static_cast<bool>(take_date(rest, order));
    };
    if (doubtful.empty() && is_date(date_order::day_first) && !is_date(std::nullopt)) doubtful = cell;
  }
  if (lead_of_day_first != 0) return lead_of_day_first > 0 ? date_order::day_first : date_order::month_first;
  if (doubtful.empty()) return std::nullopt;
  if (const auto order = search_for_date_order(file, column)) return order;
  throw data_error(
      fmt::format("{}: '{}' may have the day or the month first; give --dates day-first or --dates month-first", place,
                  printable(doubtful)));
}

void recognise_times(file_description& file, const table_shape& table, const column_choice& columns,
                     const std::string& place) {
  layout& read = file.layout;
  if (!columns.time) return;
  const std::vector<std::string_view> times = table.values(*columns.time);
  if (read.time_format == time_format::automatic && !times.empty()) {
    const auto format =
        columns.date ? time_format::text : time_format_of(times, columns.time_role == column_role::date);
    if (!format) {
      throw data_error(fmt::format("{}: cannot tell what the time '{}' counts; give --time-format (s, ms, "
                                   "seconds-of-day, spreadsheet, ...), or --time none",
                                   place, printable(times.front())));
    }
    read.time_format = *format;
  }
  const std::size_t dates = columns.date.value_or(*columns.time);
  if (!read.date_order && read.time_format == time_format::text)
    read.date_order = find_date_order(file, table.values(dates), dates, place);
  file.needs_date = !columns.date && (file.needs_date || table.kinds[*columns.time] == cell_kind::clock);
}

void recognise_records(file_description& file, const table_shape& table, const column_choice& columns,
                       const record_layout& given) {
  const auto field_of = [&](column_choice::column column) -> std::string {
    if (!column) return "";
    return file.layout.format == record_format::json ? table.names[*column] : std::to_string(*column + 1);
  };
  record_layout record = given;
  record.time = field_of(columns.time);
  record.date = field_of(columns.date);
  record.symbol = field_of(columns.symbol);
  record.bid = field_of(columns.bid);
  record.ask = field_of(columns.ask);
  for (std::size_t i = 0; i < record.where.size(); ++i) record.where[i].field = field_of(columns.conditions[i]);
  record.venue = field_of(columns.venue);
  record.seq = field_of(columns.seq);
  if (columns.prices.empty()) file.layout.records.push_back(record);
  for (const auto& [column, symbol] : columns.prices) {
    record.price = field_of(column);
    if (columns.prices.size() > 1 && columns.symbol) record.suffix = "." + symbol + given.suffix;
    if (given.name.empty() || columns.prices.size() > 1) record.name = symbol;
    file.layout.records.push_back(record);
  }
}

}  // namespace

column_choice recognise_layout(file_description& file, const table_shape& table, const read_options& options) {
  const std::string place = fmt::format("{}:{}", file.path, table.first_line + 1);
  const column_choice columns = choose_columns(table, options.fields, place);
  if (!options.decimal_mark) file.layout.decimal_mark = find_decimal_mark(table, columns, place);
  recognise_times(file, table, columns, place);
  recognise_records(file, table, columns, options.fields);
  return columns;
}

}  // namespace tickfit
