#include "adapters/input/format_detection.hpp"

#include "adapters/input/record_decoder.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fmt/core.h>
#include <regex>

namespace tickfit {
namespace {

using cell_sample = std::span<const std::string_view>;

/// 20240131, 202401310930 or 20240131093000, rather than a count from the epoch.
bool is_packed_date(std::string_view cell) {
  const bool right_length = cell.size() == 8 || cell.size() == 12 || cell.size() == 14;
  clock_reading clock;
  return right_length && cell >= "1800" && take_date(cell, date_order::day_first) &&
         (cell.empty() || read_clock(cell, clock));
}

/// Where the first date stands in a name; empty if there is none.
std::string_view find_date(std::string_view name, std::chrono::sys_days& date) {
  constexpr std::size_t longest = 10;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool year =
        (name.substr(at, 2) == "19" || name.substr(at, 2) == "20") && (at == 0 || !is_digit(name[at - 1]));
    for (std::size_t length = longest; year && length >= 7; --length) {
      const std::string_view candidate = name.substr(at, length);
      std::string_view rest = candidate;
      const bool ends = at + length >= name.size() || !is_digit(name[at + length]);
      const auto found = take_date(rest, date_order::day_first);
      if (found && rest.empty() && ends && is_digit(candidate.at(3))) {
        date = *found;
        return candidate;
      }
    }
  }
  return {};
}

/// The mark that most cells prove; empty if they prove neither.
std::optional<char> decimal_mark_of(cell_sample cells) {
  int lead_of_comma = 0;
  for (const std::string_view cell : cells) {
    if (const auto mark = proven_decimal_mark(cell)) lead_of_comma += *mark == ',' ? 1 : -1;
  }
  if (lead_of_comma == 0) return std::nullopt;
  return lead_of_comma > 0 ? ',' : '.';
}

/// `named_date` says that the header calls the column a date, so that 45000 is a spreadsheet's day.
/// Empty if the numbers could as well be days, years or packed dates as seconds.
std::optional<time_format> time_format_of(cell_sample cells, bool named_date) {
  std::vector<double> sizes;
  std::size_t packed_dates = 0;
  for (const std::string_view cell : cells) {
    double value = 0;
    if (!(read_number(cell, '.', value) || read_number(cell, ',', value)) || !std::isfinite(value)) continue;
    sizes.push_back(std::abs(value));
    packed_dates += std::size_t{is_packed_date(cell)};
  }
  if (2 * sizes.size() <= cells.size() || 10 * packed_dates >= 9 * sizes.size()) return time_format::text;
  const auto median = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, median);
  constexpr double year_1910 = 3654;
  constexpr double year_2100 = 73051;
  constexpr double year_1982 = 30000;
  constexpr double seconds_to_1973 = 1e8;
  const double least = std::ranges::min(sizes);
  if (named_date && least > year_1910 && *median < year_2100) return time_format::spreadsheet_days;
  const bool like_days = least > year_1982 && *median < year_2100;
  const bool like_years = least >= 1800 && std::ranges::max(sizes) < 2100 &&
                          std::ranges::any_of(sizes, [](double size) { return size != std::floor(size); });
  if (like_days || like_years || (named_date && *median < seconds_to_1973)) return std::nullopt;
  return epoch_format_for(*median);
}

struct date_evidence {
  bool ambiguous = false;  ///< the date reads differently in the two orders
  std::optional<date_order> proves;
};

date_evidence date_order_of(std::string_view cell) {
  std::string_view rest = cell;
  const auto day_first = take_date(rest, date_order::day_first);
  const auto month_first = take_date(cell, date_order::month_first);
  if (day_first.has_value() == month_first.has_value()) return {day_first != month_first, std::nullopt};
  return {false, day_first ? date_order::day_first : date_order::month_first};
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
  record.contract = field_of(columns.contract);
  if (columns.prices.empty()) file.layout.records.push_back(record);
  for (const auto& [column, symbol, volume, split] : columns.prices) {
    record.volume = field_of(volume);
    record.split = field_of(split);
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

std::optional<std::chrono::sys_days> date_in_name(const std::string& path) {
  constexpr std::size_t month_only = 7;
  std::chrono::sys_days date;
  const std::string name = std::filesystem::path(path).filename();
  return find_date(name, date).size() > month_only ? std::optional{date} : std::nullopt;
}

std::string symbol_from_name(const std::string& path, const std::string& pattern) {
  std::smatch found;
  if (!pattern.empty() && std::regex_search(path, found, std::regex(pattern)) && valid_symbol(found.str(1)))
    return found.str(1);
  static constexpr auto endings =
      std::to_array<std::string_view>({".gz", ".zst", ".xz", ".bz2", ".zip", ".csv", ".tsv", ".txt", ".dat", ".json",
                                       ".jsonl", ".ndjson", ".parquet", ".pq"});
  std::filesystem::path file = std::filesystem::path(path).filename();
  while (std::ranges::count(endings, lower_case(file.extension().string())) > 0) file = file.stem();
  std::string name = file;
  std::chrono::sys_days ignored;
  for (std::string_view date; !(date = find_date(name, ignored)).empty();) {
    const auto at = static_cast<std::size_t>(date.data() - name.data());
    const bool joined = at > 0 && !is_letter(name[at - 1]);
    name.erase(joined ? at - 1 : at, date.size() + std::size_t{joined || at == 0});
  }
  return path != standard_input && valid_symbol(name) ? name : "series";
}

}  // namespace tickfit
