#include "adapters/input/file_description.hpp"

#include "adapters/input/contract_joiner.hpp"
#include "adapters/input/file_name.hpp"
#include "adapters/input/format_detection.hpp"
#include "adapters/input/json_table.hpp"
#include "adapters/input/layout_match.hpp"
#include "adapters/input/record_decoder.hpp"
#include "adapters/input/tick_spacing.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"
#include "tickfit/core/glob.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> read_head(line_reader& lines, head_limits limits) {
  std::vector<std::string> head;
  lines.remember();
  for (std::string_view line; limits.wants_more(head.size(), lines.remembered_bytes()) && lines.next_row(line);) {
    head.emplace_back(line);
    head.resize(lines.line_number());  // so that a row's place is still its line's
  }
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

record_format format_of(std::span<const std::string> head, const read_options& options) {
  return options.format.value_or(holds_json(head) ? record_format::json : record_format::delimited);
}

std::optional<table_shape> tabulate(std::span<const std::string> head, const read_options& options) {
  return format_of(head, options) == record_format::json ? tabulate_json(head, options)
                                                         : find_table(head, options.separator);
}

void describe_table(file_description& file, const std::optional<table_shape>& table, std::span<const std::string> head,
                    const read_options& options) {
  if (!table) {
    const auto first = std::ranges::find_if(head, [](const std::string& line) { return !trimmed(line).empty(); });
    const bool pretty_json = trimmed(*first) == "{" || trimmed(*first) == "[";
    throw data_error(fmt::format("{}:{}: {}. The file begins\n  {}", file.path, first - head.begin() + 1,
                                 pretty_json ? "JSON must have one record on each line" : "no row holds a price",
                                 printable(*first)));
  }
  if (file.layout.format == record_format::json) {
    if (options.fields.time.empty()) refuse_doubtful_times(*table, place_of_data(file));
    return;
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

/// The prices of an input's first rows.
struct first_prices {
  std::vector<tick> ticks;
  time_spelling spelling;
  contract_table contracts;
};

template <class Rows> first_prices decode_first_rows(layout read, const Rows& rows) {
  for (record_layout& record : read.records) record.volume.clear();
  symbol_table symbols(default_max_symbols);
  input_counts ignored;
  first_prices first;
  record_decoder decoder(std::move(read), symbols, ignored, &first.contracts);
  for (const auto& row : rows) decode_first_row(decoder, row, first.ticks);
  std::erase_if(first.ticks, [](const tick& each) { return each.symbol == no_symbol || !each.has_price(); });
  first.spelling = decoder.spelling();
  return first;
}

/// Whether the ticks are at midnight, in UTC or in the zone.
bool starts_a_day(std::span<const tick> ticks, const std::string& zone_name) {
  if (ticks.empty()) return false;
  tick local = ticks.front();
  local.time += zone(zone_name).offset_at(local.time);
  return all_at_midnight(ticks) || all_at_midnight({&local, 1});
}

/// Bars of a thin market skip steps of their clock. Bars of a fixed volume have none, and are stamped at their end.
duration bar_length_of(const tick_spacing& spacing, bool stamped_at_start) {
  constexpr double regular_share = 0.4;
  if (spacing.share_shortest >= regular_share) return spacing.shortest_usual;
  const bool on_a_clock = spacing.common >= 1min ||
                          (spacing.common >= 1s && (stamped_at_start || spacing.common == spacing.shortest_usual));
  if (on_a_clock) return spacing.common;
  return stamped_at_start ? spacing.shortest_usual : 0s;
}

/// Sees from the first ticks which way time runs, and whether they are bars.
void describe_spacing(file_description& file, const first_prices& first, const column_choice& columns,
                      const read_options& options) {
  constexpr duration nearly_a_day = 20h;
  constexpr double most_conflicts = 0.25;
  const std::span<const tick> ticks = first.ticks;
  if (!ticks.empty() && options.not_before && ticks[ticks.size() / 2].time < *options.not_before) {
    throw data_error(fmt::format("{}: this layout reads the time as {}, so it is not the file's", place_of_data(file),
                                 format_time(ticks.front().time)));
  }
  const tick_spacing spacing = spacing_of(ticks);
  const bool daily = (columns.end_time ? columns.bar_length : spacing.median) >= nearly_a_day;
  const bool conflicting = spacing.conflicting_share > most_conflicts && !options.fields.name.empty();
  const bool closes = columns.end_time || columns.has_open ||
                      (columns.is_close && spacing.median > 0s && spacing.median == spacing.shortest_usual);
  file.lacks_spacing = !ticks.empty() && spacing.median == 0s;
  file.layout.newest_first = spacing.newest_first;
  // A frame has no type for dates, so it holds them as midnights.
  const bool only_dates =
      first.spelling.bare_date || (file.in_memory && first.spelling.local && all_at_midnight(ticks));
  const bool one_day_of_bars = columns.has_open && !columns.end_time && starts_a_day(ticks, file.layout.zone);
  file.daily =
      (daily || (spacing.median == 0s && (only_dates || one_day_of_bars) &&
                 (columns.has_open || spacing.conflicting_share <= most_conflicts || first.spelling.bare_date))) &&
      !conflicting;
  file.bars = !file.timed || closes || daily || file.daily || options.stamp;
  if (file.daily) return;
  if (columns.end_time) {
    file.bar_length = columns.bar_length;
    file.delay = columns.end_shortfall;
    return;
  }
  const bool says_start =
      options.stamp ? options.stamp == bar_stamp::start : columns.time_role == column_role::bar_start;
  if (says_start || (!options.stamp && closes && !daily && columns.time_role != column_role::bar_end))
    file.bar_length = bar_length_of(spacing, says_start);
  file.delay = file.bar_length;
}

/// Sees which date each daily row means. `typed_zone` is that of a frame's column of instants, or empty.
template <class Rows>
void describe_dates(file_description& file, const Rows& rows, const first_prices& first, const std::string& typed_zone,
                    bool stamped_at_end) {
  constexpr duration summer_time = 1h;
  const bool written = typed_zone.empty() && (first.spelling.local || first.spelling.offset);
  std::vector<tick> on_clock = first.ticks;
  if (written) {
    file.layout.wall_clock = true;
    on_clock = decode_first_rows(file.layout, rows).ticks;
  } else if (!all_at_midnight(first.ticks)) {
    file.dates.zone = zone(typed_zone.empty() ? file.layout.zone : typed_zone);
    for (tick& each : on_clock) each.time += file.dates.zone.offset_at(each.time);
  }
  const bool in_utc = !first.spelling.local && std::ranges::equal(on_clock, first.ticks, {}, &tick::time, &tick::time);
  if (stamped_at_end && !first.spelling.bare_date) {
    file.dates.shift = -1ns;
  } else if (in_utc) {
    file.dates.shift = shift_to_local_midnight(on_clock);
  }
  if (!written || !file.keep_stamps) return;
  // The times stay in UTC, so the rule must lead back to the written dates.
  file.layout.wall_clock = false;
  if (first.spelling.local) {
    file.dates.zone = zone(file.layout.zone);
  } else if (!in_utc) {
    file.dates.shift += on_clock.front().time - first.ticks.front().time;
    if (all_at_midnight(on_clock)) file.dates.shift += stamped_at_end ? -summer_time : summer_time;
  }
}

/// All that is known before the input is looked at.
file_description as_given(const std::string& path, const read_options& options) {
  file_description file;
  file.path = path;
  file.layout = options.base_layout;
  file.layout_name = options.layout_name;
  file.keep_stamps = options.keep_stamps;
  layout& read = file.layout;
  read.decimal_mark = options.decimal_mark.value_or(read.decimal_mark);
  read.date_order = options.date_order;
  file.needs_date = read.time_format == time_format::seconds_of_day ||
                    read.time_format == time_format::milliseconds_of_day ||
                    read.time_format == time_format::time_of_day;
  return file;
}

/// Returns the first prices. `table` is null if the layout leaves nothing to recognise.
template <class Rows>
first_prices describe_rows(file_description& file, const table_shape* table, const Rows& rows,
                           const read_options& options) {
  const column_choice columns = table != nullptr ? recognise_layout(file, *table, options) : column_choice{};
  const bool by_ends = columns.end_time && !options.keep_stamps;
  for (record_layout& record : file.layout.records) {
    if (by_ends) std::swap(record.time, record.end_time);
  }
  file.named_by_header = columns.prices.size() == 1 && !columns.symbol && options.fields.name.empty() &&
                         !columns.prices.front().symbol.empty();
  file.timed = std::ranges::any_of(file.layout.records, [](const record_layout& each) { return !each.time.empty(); });
  describe_from_name(file, options);
  first_prices first = decode_first_rows(file.layout, rows);
  if (file.named_by_header) file.first_ticks = first.ticks;
  describe_spacing(file, first, columns, options);
  if (file.daily) {
    const bool typed = table != nullptr && columns.time && table->zones.contains(*columns.time);
    const bool at_end =
        by_ends || (options.stamp ? options.stamp == bar_stamp::end : columns.time_role == column_role::bar_end);
    describe_dates(file, rows, first, typed ? table->zones.at(*columns.time) : "", at_end);
  } else {
    file.dates.zone = zone(file.layout.zone);
    for (record_layout& record : file.layout.records) record.volume.clear();
  }
  return first;
}

/// Reads a column that is named like one of contracts as such, if that shows them following each other.
template <class Rows>
bool describe_as_futures(file_description& file, const table_shape& table, const Rows& rows, read_options options) {
  const auto name = std::ranges::find_if(table.names, names_a_contract);
  if (name == table.names.end() || !options.fields.contract.empty()) return false;
  options.fields.contract = *name;
  file_description joined = file;
  try {
    const first_prices first = describe_rows(joined, &table, rows, options);
    if (!contracts_follow(first.ticks, first.contracts)) return false;
  } catch (const data_error&) {
    return false;  // The plain reading may work, or will give its own cause.
  }
  file = std::move(joined);
  file.contract_recognised = true;
  return true;
}

template <class Rows>
void recognise_rows(file_description& file, const table_shape& table, const Rows& rows, const read_options& options) {
  if (!file.layout.records.empty()) {
    describe_rows(file, nullptr, rows, options);
  } else if (!describe_as_futures(file, table, rows, options)) {
    describe_rows(file, &table, rows, options);
  }
}

void list_unused(file_description& file, const table_shape& table) {
  std::set<std::string> used;
  for (const record_layout& each : file.layout.records) {
    used.insert({each.time, each.date, each.end_time, each.symbol, each.price, each.bid, each.ask, each.seq,
                 each.utc_offset, each.venue, each.contract, each.split, each.volume});
    for (const record_layout::condition& condition : each.where) used.insert(condition.field);
  }
  for (std::size_t column = 0; column < table.kinds.size(); ++column) {
    const std::string number = std::to_string(column + 1);
    const std::string name = column < table.names.size() ? table.names[column] : "";
    if (used.contains(file.layout.format == record_format::json ? name : number)) continue;
    if (!name.empty() || table.kinds[column] != cell_kind::missing)
      file.unused.push_back(name.empty() ? "column " + number : name);
  }
}

}  // namespace

bool file_description::has_contracts() const {
  return std::ranges::any_of(layout.records, [](const record_layout& each) { return !each.contract.empty(); });
}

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
  std::vector<std::string> extras;
  const auto add = [](std::vector<std::string>& list, const std::string& words) {
    if (list.size() <= most_listed && std::ranges::count(list, words) == 0)
      list.push_back(list.size() == most_listed ? "..." : words);
  };
  for (const record_layout& record : layout.records) {
    if (!record.symbol.empty()) add(symbols, name_of(record.symbol));
    if (!record.utc_offset.empty()) continue;
    if (!record.split.empty()) add(extras, ", splits = " + name_of(record.split));
    if (!record.contract.empty()) add(extras, ", contract = " + name_of(record.contract));
    add(times, record.time.empty()
                   ? "none"
                   : (record.date.empty() ? "" : name_of(record.date) + " and ") + name_of(record.time));
    add(prices, record.price.empty() ? fmt::format("mid of {} and {}", name_of(record.bid), name_of(record.ask))
                                     : name_of(record.price));
  }
  return fmt::format("time = {}{}{}, price = {}{}{}", fmt::join(times, " | "),
                     symbols.empty() ? "" : ", symbol = ", fmt::join(symbols, " | "), fmt::join(prices, " | "),
                     fmt::join(extras, ""),
                     contract_recognised ? " (joined into one series; as --symbol it keeps them apart)" : "");
}

std::string file_description::unused_in_words() const {
  constexpr std::size_t most_listed = 24;
  std::string words;
  for (const std::string& name : std::span{unused}.first(std::min(most_listed, unused.size())))
    words.append(words.empty() ? "" : ", ").append(printable(name));
  return unused.size() > most_listed ? fmt::format("{} and {} more", words, unused.size() - most_listed) : words;
}

file_description describe_file(line_reader& lines, const read_options& given) {
  const std::string& path = lines.source().path();
  const std::vector<std::string> head = read_head(lines, {});
  if (std::ranges::all_of(head, [](const std::string& line) { return trimmed(line).empty(); }))
    throw data_error(path + ": the file is empty");

  std::optional<table_shape> table = tabulate(head, given);
  const auto matched = table ? match_layout(path, *table, format_of(head, given), given) : std::nullopt;
  const read_options& options = matched ? *matched : given;
  if (matched && format_of(head, options) == record_format::json) table = tabulate(head, options);
  file_description file = as_given(path, options);
  layout& read = file.layout;
  read.format = format_of(head, options);
  read.separator = options.separator.value_or(read.separator);
  if (read.records.empty() && !read.topic_separators.empty()) read.records.push_back(options.fields);

  const bool is_table =
      read.records.empty() || (read.format == record_format::delimited && read.topic_separators.empty());
  if (is_table) describe_table(file, table, head, options);
  if (!table || !read.topic_separators.empty()) table.emplace();
  const file_description unrecognised = file;
  recognise_rows(file, *table, std::span{head}.subspan(file.lines_before_data), options);
  if (file.lacks_spacing) {
    const std::vector<std::string> more = read_head(lines, long_head);
    file = unrecognised;
    recognise_rows(file, *table, std::span{more}.subspan(file.lines_before_data), options);
  }
  list_unused(file, *table);
  std::ranges::copy(lines.source().unused_members(), std::back_inserter(file.unused));
  file.format_in_words =
      read.format == record_format::json
          ? "JSON lines"
          : fmt::format("separator '{}', decimal {}, data from line {}", printable({&read.separator, 1}),
                        read.decimal_mark == '.' ? "point" : "comma", file.lines_before_data + 1);
  return file;
}

file_description describe_frame(const std::string& path, const table_shape& table, const read_options& given) {
  const read_options options = match_layout(path, table, record_format::delimited, given).value_or(given);
  file_description file = as_given(path, options);
  if (options.format == record_format::json || !file.layout.topic_separators.empty())
    throw usage_error(path + ": the layout is for messages, not for a table");
  file.in_memory = true;
  file.column_names = table.names;
  file.layout.separator = table.separator;
  file.layout.min_columns = table.names.size();
  file.layout.max_columns = table.names.size();
  recognise_rows(file, table, table.rows, options);
  list_unused(file, table);
  file.format_in_words = "typed columns";
  return file;
}

}  // namespace tickfit
