#include "adapters/input/format_detection.hpp"

#include "adapters/input/record_decoder.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/zone.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fmt/core.h>
#include <map>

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

/// HHMMSS and three, six or nine more digits, which as a count from 1970 would fall before 1990.
bool is_packed_clock(std::string_view cell) {
  constexpr auto lengths = std::to_array<std::size_t>({8, 9, 11, 12, 14, 15});
  clock_reading clock;
  return std::ranges::count(lengths, cell.size()) > 0 && std::ranges::all_of(cell, is_digit) &&
         read_clock(std::string(cell.size() % 3 == 0 ? "" : "0").append(cell), clock) && !is_packed_date(cell);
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
  constexpr std::size_t fewest_telling = 5;
  if (cells.size() >= fewest_telling && std::ranges::all_of(cells, is_packed_clock)) return std::nullopt;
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

/// The zone that a header such as "Time (EET)" names; empty if it names none.
std::string zone_in_header(const std::string& header, const std::string& place) {
  static const std::map<std::string, std::string> nicknames{
      {"et", "America/New_York"},         {"eastern", "America/New_York"}, {"new york", "America/New_York"},
      {"ct", "America/Chicago"},          {"central", "America/Chicago"},  {"pt", "America/Los_Angeles"},
      {"pacific", "America/Los_Angeles"}, {"jst", "Asia/Tokyo"},           {"hkt", "Asia/Hong_Kong"}};
  const std::size_t open = header.find_first_of("([");
  if (open == std::string::npos) return "";
  std::string name{trimmed(std::string_view{header}.substr(open + 1, header.find_first_of(")]", open) - open - 1))};
  if (const auto known = nicknames.find(lower_case(name)); known != nicknames.end()) return known->second;
  // People write EST and its like for the whole year, or mean it strictly.
  const bool is_abbreviation = name.size() >= 3 && name.size() <= 4 && name.ends_with('T') && name != "GMT" &&
                               !name.ends_with("ET") && std::ranges::all_of(name, is_letter);
  if (is_abbreviation) {
    throw data_error(fmt::format("{}: the zone of {} can be read in more than one way; give --zone, such as "
                                 "America/New_York or UTC-5",
                                 place, printable(header)));
  }
  try {
    return zone(name).name();
  } catch (const usage_error&) {
    return "";  // It is a unit or a format.
  }
}

/// Whether the prices are all whole, and too large to be anything but counts of a tiny unit.
bool is_fixed_point(const table_shape& table, const column_choice& columns, char decimal_mark) {
  constexpr double smallest_count = 1e6;
  constexpr std::size_t billionths = 9;  // digits, which show that the price has been scaled
  std::size_t large = 0;
  const auto cells = table.values(columns.prices.empty() ? columns.bid.value_or(0) : columns.prices.front().column);
  for (const std::string_view cell : cells) {
    double value = 0;
    if (!read_number(cell, decimal_mark, value)) continue;
    if (value != std::floor(value) || (cell.size() > billionths && cell[cell.size() - billionths - 1] == decimal_mark))
      return false;
    large += std::size_t{std::abs(value) >= smallest_count};
  }
  return 2 * large > cells.size();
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
                                   "seconds-of-day, time-of-day, spreadsheet, ...), or --time none",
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
  record.end_time = field_of(columns.end_time);
  record.symbol = field_of(columns.symbol);
  record.bid = field_of(columns.bid);
  record.ask = field_of(columns.ask);
  for (std::size_t i = 0; i < record.where.size(); ++i) record.where[i].field = field_of(columns.conditions[i]);
  std::erase_if(record.where, [](const record_layout::condition& each) { return each.field.empty(); });
  record.venue = field_of(columns.venue);
  record.seq = field_of(columns.seq);
  record.contract = field_of(columns.contract);
  if (columns.prices.empty()) file.layout.records.push_back(record);
  for (const auto& [column, symbol, volume, split, own_time] : columns.prices) {
    record.time = field_of(own_time ? own_time : columns.time);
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
  const column_choice columns = choose_columns(table, options, place);
  if (!options.decimal_mark) file.layout.decimal_mark = find_decimal_mark(table, columns, place);
  if (options.fixed_point > 1 && is_fixed_point(table, columns, file.layout.decimal_mark))
    file.layout.price_divisor = options.fixed_point;
  if (!options.zone_given && columns.time && *columns.time < table.names.size()) {
    if (std::string named = zone_in_header(table.names[*columns.time], place); !named.empty())
      file.layout.zone = std::move(named);
  }
  recognise_times(file, table, columns, place);
  recognise_records(file, table, columns, options.fields);
  return columns;
}

}  // namespace tickfit
