#include "adapters/input/frame_reader.hpp"

#include "adapters/input/column_names.hpp"
#include "adapters/input/table_shape.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

#include <cmath>
#include <fmt/format.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;
using holding = frame_column::kind;

bool holds_numbers(const frame_column* column) noexcept {
  return column != nullptr && (column->holds == holding::numbers || column->holds == holding::integers);
}

double number_at(const frame_column& column, std::size_t row) noexcept {
  if (column.holds == holding::numbers) return column.numbers[row];
  return column.integers[row] == frame_column::missing ? NAN : static_cast<double>(column.integers[row]);
}

std::string text_at(const frame_column& column, std::size_t row) {
  if (holds_numbers(&column) && std::isnan(number_at(column, row))) return "NaN";
  if (column.holds == holding::numbers) return fmt::to_string(column.numbers[row]);
  const std::int64_t value = column.integers[row];
  if (column.holds == holding::integers) return fmt::to_string(value);
  if (column.holds == holding::labels)
    return value >= 0 && value < std::ssize(column.labels) ? column.labels[static_cast<std::size_t>(value)] : "";
  if (value == frame_column::missing) return "";
  if (std::abs(value) > duration::max() / column.unit) return "out of range";
  std::string time = format_time(timestamp{value * column.unit});
  if (column.holds == holding::local_times) time.pop_back();  // the Z
  return time;
}

void append_cell(std::string& line, std::string_view text) {
  if (text.find_first_of(",\"") == std::string_view::npos) {
    line += text;
    return;
  }
  line += '"';
  for (const char c : text) line.append(c == '"' ? 2 : 1, c);
  line += '"';
}

file_description describe(const std::string& path, data_frame& frame, const read_options& options) {
  const std::size_t width = frame.names.size();
  if (frame.rows == 0 || width == 0) throw data_error(path + ": the table is empty");
  if (width > max_row_columns)
    throw data_error(fmt::format("{}: a table has at most {} columns", path, max_row_columns));
  std::vector<frame_column> head;
  head.reserve(width);
  const std::size_t most_rows = std::min(frame.rows, head_limits::most_lines - 1);
  for (std::size_t place = 0; place < width; ++place) head.push_back(frame.column(place, most_rows));

  table_shape table{.rows = {}, .min_columns = width, .kinds = {}, .names = frame.names, .tickers = frame.tickers};
  std::vector<std::string> lines;
  for (std::size_t bytes = 0; lines.size() < most_rows && head_limits::wants_more(lines.size(), bytes);) {
    table_shape::row cells;
    std::string line;
    for (const frame_column& column : head) {
      if (!cells.empty()) line += ',';
      append_cell(line, cells.emplace_back(text_at(column, lines.size())));
    }
    bytes += line.size() + 1;
    table.rows.push_back(std::move(cells));
    lines.push_back(std::move(line));
  }
  table.kinds = column_kinds(table.rows, width);
  // A symbol of a wide table may have no price until long after the first rows.
  for (std::size_t place = 0; place < width; ++place) {
    if (holds_numbers(&head[place]) && meaning_of(frame.names[place]).role == column_role::unknown)
      table.kinds[place] = cell_kind::number;
  }
  return describe_frame(path, table, lines, options);
}

}  // namespace

frame_reader::frame_reader(const std::string& path, data_frame& frame, const read_options& options,
                           symbol_table& symbols)
    : input_reader(describe(path, frame, options), symbols), symbols_(&symbols), rows_(frame.rows),
      columns_(frame.names.size()) {
  const layout& read = description_.layout;
  bool plain = read.price_divisor == 1 && read.comments.empty();
  times_ = load(frame, read.records.front().time);
  for (const record_layout& record : read.records) plain &= load_record(frame, record);
  if (!plain || !plan_times()) plain_.clear();
}

const frame_column* frame_reader::load(data_frame& frame, const std::string& field) {
  // The decoder has checked that the others are numbers from 1.
  if (field.empty() || field == topic_field || std::stoul(field) > columns_.size()) return nullptr;
  const std::size_t place = std::stoul(field) - 1;
  std::optional<frame_column>& column = columns_[place];
  if (!column) column = frame.column(place, rows_);
  return &*column;
}

bool frame_reader::load_record(data_frame& frame, const record_layout& record) {
  bool plain = load(frame, record.time) == times_ && record.where.empty() && record.suffix.empty();
  for (const auto& condition : record.where) load(frame, condition.field);
  for (const std::string* field : {&record.date, &record.seq, &record.venue, &record.utc_offset})
    plain &= load(frame, *field) == nullptr;

  const frame_column* const symbol = load(frame, record.symbol);
  plain_record& made = plain_.emplace_back(plain_record{load(frame, record.price),
                                                        load(frame, record.bid),
                                                        load(frame, record.ask),
                                                        symbol,
                                                        symbol != nullptr ? symbol->labels : std::vector{record.name},
                                                        {}});
  made.ids.resize(made.names.size(), no_symbol);
  const bool priced = made.price != nullptr ? holds_numbers(made.price) && made.bid == nullptr
                                            : holds_numbers(made.bid) && holds_numbers(made.ask);
  return plain && priced && (symbol == nullptr || symbol->holds == holding::labels);
}

bool frame_reader::plan_times() {
  if (times_ == nullptr) return !description_.timed;
  const layout& read = description_.layout;
  if (times_->holds == holding::integers) {
    time_unit_ = epoch_unit_of(read.time_format);
  } else if (times_->holds == holding::utc_times || (times_->holds == holding::local_times && read.zone == "UTC")) {
    time_unit_ = read.time_format == time_format::text ? times_->unit : 0s;
  }
  if (time_unit_ == 0s) return false;
  first_count_ = earliest_time.time_since_epoch() / time_unit_;
  last_count_ = (latest_time - 1h).time_since_epoch() / time_unit_;
  return true;
}

inline bool frame_reader::read_time(timestamp& time) const noexcept {
  if (times_ == nullptr) {
    time = untimed_stamp();
    return true;
  }
  const std::int64_t count = times_->integers[row_];
  if (count < first_count_ || count >= last_count_) return false;
  time = timestamp{count * time_unit_};
  return true;
}

inline symbol_id frame_reader::read_symbol(plain_record& record) {
  const std::size_t place = record.symbol != nullptr ? static_cast<std::size_t>(record.symbol->integers[row_]) : 0;
  if (place >= record.ids.size()) return no_symbol;
  symbol_id& id = record.ids[place];
  if (id == no_symbol && trimmed(record.names[place]) == record.names[place])
    id = symbols_->intern(record.names[place]);
  return id;
}

inline bool frame_reader::read_price(const plain_record& record, symbol_id symbol, double& price) {
  if (record.price != nullptr) {
    price = number_at(*record.price, row_);
    return usable(price) || std::isnan(price);
  }
  const double bid = number_at(*record.bid, row_);
  const double ask = number_at(*record.ask, row_);
  if (!(bid > 0 && bid <= ask && usable(ask))) return false;
  decoder_.remember_quote(symbol, bid, ask);
  price = (bid + ask) / 2;
  return true;
}

inline bool frame_reader::decode_plain(std::vector<tick>& ticks) {
  timestamp time;
  if (plain_.empty() || !read_time(time)) return false;
  std::uint64_t no_price = 0;
  for (plain_record& record : plain_) {
    const symbol_id symbol = read_symbol(record);
    double price = 0;
    if (symbol == no_symbol || (symbol != unwanted_symbol && !read_price(record, symbol, price))) return false;
    if (std::isnan(price)) {
      ++no_price;
      continue;
    }
    tick& made = ticks.emplace_back();
    made.time = time;
    made.price = price;
    made.symbol = symbol;
  }
  counts_.no_price += no_price;
  ++counts_.records;
  return true;
}

bool frame_reader::decode_rows(std::vector<tick>& ticks) {
  for (; row_ < rows_ && ticks.size() < ticks_per_block; ++row_) {
    const std::size_t before = ticks.size();
    if (decode_plain(ticks)) continue;
    ticks.resize(before);
    line_.clear();
    for (const std::optional<frame_column>& column : columns_) {
      if (column) append_cell(line_, text_at(*column, row_));
      line_ += ',';
    }
    const std::size_t length = line_.size() - 1;
    line_.append(record_padding, '\0');
    decode_line({line_.data(), length}, row_ + 1, ticks);
  }
  return row_ < rows_;
}

}  // namespace tickfit
