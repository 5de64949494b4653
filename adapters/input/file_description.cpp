#include "adapters/input/file_description.hpp"

#include "adapters/input/format_detection.hpp"
#include "adapters/input/record_decoder.hpp"
#include "adapters/input/tick_spacing.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"
#include "tickfit/core/glob.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> read_head(line_reader& lines) {
  std::vector<std::string> head;
  lines.remember();
  for (std::string_view line; head_limits::wants_more(head.size(), lines.remembered_bytes()) && lines.next(line);)
    head.emplace_back(line);
  lines.rewind();
  return head;
}

std::string place_of_data(const file_description& file) {
  return fmt::format("{}:{}", file.path, file.lines_before_data + 1);
}

/// JSON in which the usual names would give the wrong times.
void refuse_doubtful_times(const table_shape& table, const std::string& place) {
  const auto has = [&table](std::string_view pattern) {
    return std::ranges::any_of(table.names, [pattern](const std::string& name) { return glob_matches(pattern, name); });
  };
  if (has("*utc_offset*"))
    throw data_error(place + ": a record gives an offset from UTC; give a --layout that applies it, such as mt5-json, "
                             "or --time to ignore it");
  if (has("*/t") && has("*/T"))
    throw data_error(place + ": either t or T may be the time; give --time, or a --layout such as binance-ws");
}

table_shape describe_table(file_description& file, std::span<const std::string> head, const read_options& options) {
  const bool json = file.layout.format == record_format::json;
  const std::optional<table_shape> table = json ? tabulate_json(head, options) : find_table(head, options.separator);
  if (!table) {
    const auto first = std::ranges::find_if(head, [](const std::string& line) { return !trimmed(line).empty(); });
    const bool pretty_json = trimmed(*first) == "{" || trimmed(*first) == "[";
    throw data_error(fmt::format("{}:{}: {}. The file begins\n  {}", file.path, first - head.begin() + 1,
                                 pretty_json ? "JSON must have one record on each line" : "no row holds a price",
                                 printable(*first)));
  }
  if (json) {
    if (options.fields.time.empty()) refuse_doubtful_times(*table, place_of_data(file));
    return *table;
  }
  file.lines_before_data = table->first_line;
  file.column_names = table->names;
  if (table->first_line > 0) file.header_line = head[table->first_line - 1];
  if (table->min_columns > file.layout.max_columns || table->kinds.size() < file.layout.min_columns) {
    throw data_error(fmt::format("{}: the layout has {} columns, but the file has {}", place_of_data(file),
                                 file.layout.max_columns, table->kinds.size()));
  }
  file.layout.separator = table->separator;
  file.layout.min_columns = table->min_columns;
  file.layout.max_columns = table->kinds.size();
  return *table;
}

/// Gives what the rows do not: the symbol, and the date.
void describe_from_name(file_description& file, const read_options& options) {
  for (record_layout& record : file.layout.records) {
    if (!record.symbol.empty() || !record.name.empty()) continue;
    record.name = symbol_from_name(file.path, options.name_pattern);
    file.named_by_file = true;
  }
  if (!file.needs_date) return;
  const auto date = options.date ? options.date : date_in_name(file.path);
  if (!date)
    throw data_error(place_of_data(file) +
                     ": the times have no date, and the file's name has none; give one, as in --date 2024-01-31");
  file.layout.date = *date;
}

void decode_first_row(record_decoder& decoder, const std::string& line, std::vector<tick>& ticks) {
  const std::string padded = line + std::string(record_padding, '\0');
  static_cast<void>(decoder.decode({padded.data(), line.size()}, ticks));
}

void decode_first_row(record_decoder& decoder, const table_shape::row& cells, std::vector<tick>& ticks) {
  typed_row row(cells.size());
  std::ranges::transform(cells, row.texts.begin() + 1, trimmed);
  static_cast<void>(decoder.decode(row, ticks));
}

template <class Rows> std::vector<tick> first_ticks(const file_description& file, const Rows& rows) {
  symbol_table symbols(default_max_symbols);
  input_counts ignored;
  record_decoder decoder(file.layout, symbols, ignored);
  std::vector<tick> ticks;
  for (const auto& row : rows) decode_first_row(decoder, row, ticks);
  std::erase_if(ticks, [](const tick& each) { return each.symbol == no_symbol; });
  return ticks;
}

/// Sees from the first ticks which way time runs, and whether they are bars.
void describe_spacing(file_description& file, std::span<const tick> ticks, const column_choice& columns,
                      const read_options& options) {
  constexpr duration nearly_a_day = 20h;
  if (!ticks.empty() && options.not_before && ticks[ticks.size() / 2].time < *options.not_before) {
    throw data_error(fmt::format("{}: this layout reads the time as {}, so it is not the file's", place_of_data(file),
                                 format_time(ticks.front().time)));
  }
  const tick_spacing spacing = spacing_of(ticks);
  const bool daily = spacing.median >= nearly_a_day;
  if (daily && spacing.conflicting_share > 0.25 && options.fields.name.empty()) {
    throw data_error(
        place_of_data(file) +
        ": many rows give one symbol several prices for a day; name the column that tells them apart with --symbol "
        "(or --venue, beside the symbol), or give --name to read them as one series");
  }
  const bool closes =
      columns.has_open || (columns.is_close && spacing.median > 0s && spacing.median == spacing.shortest_usual);
  file.layout.newest_first = spacing.newest_first;
  file.bars = !file.timed || closes || daily || options.stamp;
  // A daily bar keeps its date, unless that is called its opening time.
  const bool seems_start =
      columns.time_role == column_role::bar_start || (closes && !daily && columns.time_role != column_role::bar_end);
  if (options.stamp ? options.stamp == bar_stamp::start : seems_start) file.bar_length = spacing.shortest_usual;
}

/// All that is known before the input is looked at.
file_description as_given(const std::string& path, const read_options& options) {
  file_description file;
  file.path = path;
  file.layout = options.base_layout;
  layout& read = file.layout;
  read.decimal_mark = options.decimal_mark.value_or(read.decimal_mark);
  read.date_order = options.date_order;
  file.needs_date =
      read.time_format == time_format::seconds_of_day || read.time_format == time_format::milliseconds_of_day;
  return file;
}

template <class Rows>
void describe_rows(file_description& file, const Rows& rows, const column_choice& columns,
                   const read_options& options) {
  file.timed = std::ranges::any_of(file.layout.records, [](const record_layout& each) { return !each.time.empty(); });
  describe_from_name(file, options);
  describe_spacing(file, first_ticks(file, rows), columns, options);
}

}  // namespace

std::string file_description::columns_in_words() const {
  constexpr std::size_t most_listed = 8;
  const auto name_of = [this](const std::string& field) {
    if (layout.format == record_format::json || field == topic_field) return printable(field);
    const std::size_t column = column_number(field) - 1;
    return column < column_names.size() && !column_names[column].empty() ? printable(column_names[column])
                                                                         : "column " + field;
  };
  std::vector<std::string> times;
  std::vector<std::string> symbols;
  std::vector<std::string> prices;
  const auto add = [](std::vector<std::string>& list, const std::string& words) {
    if (list.size() <= most_listed && std::ranges::count(list, words) == 0)
      list.push_back(list.size() == most_listed ? "..." : words);
  };
  for (const record_layout& record : layout.records) {
    if (!record.symbol.empty()) add(symbols, name_of(record.symbol));
    if (!record.utc_offset.empty()) continue;
    add(times, record.time.empty()
                   ? "none"
                   : (record.date.empty() ? "" : name_of(record.date) + " and ") + name_of(record.time));
    add(prices, record.price.empty() ? fmt::format("mid of {} and {}", name_of(record.bid), name_of(record.ask))
                                     : name_of(record.price));
  }
  return fmt::format("time = {}{}{}, price = {}", fmt::join(times, " | "),
                     symbols.empty() ? "" : ", symbol = ", fmt::join(symbols, " | "), fmt::join(prices, " | "));
}

file_description describe_file(line_reader& lines, const read_options& options) {
  file_description file = as_given(lines.source().path(), options);
  const std::vector<std::string> head = read_head(lines);
  if (std::ranges::all_of(head, [](const std::string& line) { return trimmed(line).empty(); }))
    throw data_error(file.path + ": the file is empty");

  layout& read = file.layout;
  read.format = options.format.value_or(holds_json(head) ? record_format::json : record_format::delimited);
  read.separator = options.separator.value_or(read.separator);
  if (read.records.empty() && !read.topic_separators.empty()) read.records.push_back(options.fields);

  column_choice columns;
  if (read.records.empty()) {
    columns = recognise_layout(file, describe_table(file, head, options), options);
  } else if (read.format == record_format::delimited && read.topic_separators.empty()) {
    describe_table(file, head, options);
  }
  describe_rows(file, std::span{head}.subspan(file.lines_before_data), columns, options);
  file.format_in_words =
      read.format == record_format::json
          ? "JSON lines"
          : fmt::format("separator '{}', decimal {}, data from line {}", printable({&read.separator, 1}),
                        read.decimal_mark == '.' ? "point" : "comma", file.lines_before_data + 1);
  return file;
}

file_description describe_frame(const std::string& path, const table_shape& table, const read_options& options) {
  file_description file = as_given(path, options);
  if (options.format == record_format::json || !file.layout.topic_separators.empty())
    throw usage_error(path + ": the layout is for messages, not for a table");
  file.in_memory = true;
  file.column_names = table.names;
  file.layout.separator = table.separator;
  file.layout.min_columns = table.names.size();
  file.layout.max_columns = table.names.size();
  column_choice columns;
  if (file.layout.records.empty()) columns = recognise_layout(file, table, options);
  describe_rows(file, table.rows, columns, options);
  file.format_in_words = "typed columns";
  return file;
}

}  // namespace tickfit
