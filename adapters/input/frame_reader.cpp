#include "adapters/input/frame_reader.hpp"

#include "adapters/input/column_names.hpp"
#include "adapters/input/record_decoder.hpp"
#include "adapters/input/table_shape.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

#include <cmath>
#include <fmt/format.h>
#include <map>

namespace tickfit {
namespace {

using namespace std::chrono_literals;
using column_kind = frame_column::kind;

bool holds_numbers(const frame_column* column) noexcept {
  return column != nullptr && (column->holds == column_kind::numbers || column->holds == column_kind::integers);
}

double number_at(const frame_column& column, std::size_t row) noexcept {
  if (column.holds == column_kind::numbers) return column.numbers[row];
  return column.integers[row] == frame_column::missing ? NAN : static_cast<double>(column.integers[row]);
}

/// Fills every `stride`th place of `out` from the rows from `first` on.
void copy_numbers(const frame_column& column, std::size_t first, std::size_t stride, std::span<double> out) noexcept {
  if (stride == 1 && column.holds == column_kind::numbers) {
    std::ranges::copy(column.numbers.subspan(first, out.size()), out.begin());
    return;
  }
  for (std::size_t at = 0, row = first; at < out.size(); at += stride, ++row) out[at] = number_at(column, row);
}

/// Reads counts of a unit from 1970. Those in [first, end) are in range.
struct counted_times {
  timestamp operator()(std::int64_t count) const noexcept {
    return count >= first && count < end ? timestamp{count * unit} : column_batch::general_row;
  }

  duration unit{};
  std::int64_t first = 0;
  std::int64_t end = 0;
};

bool has_label(const frame_column& column, std::size_t row) noexcept {
  return column.integers[row] >= 0 && column.integers[row] < std::ssize(column.labels);
}

/// Every digit of a whole number is written, since it may be a time.
std::string text_of_number(double value) {
  constexpr double largest_time = 1e19;
  return value == std::trunc(value) && std::abs(value) < largest_time ? fmt::format("{:.0f}", value)
                                                                      : fmt::to_string(value);
}

/// As 14:30:00.250. A length that is no time of day is written as a length.
std::string text_of_clock(duration since_midnight) {
  if (since_midnight < 0s || since_midnight >= 24h) return fmt::format("{} ns", since_midnight.count());
  const std::string time = format_time(timestamp{since_midnight});
  const std::size_t start = time.find('T') + 1;
  return time.substr(start, time.size() - start - 1);
}

std::string text_at(const frame_column& column, std::size_t row) {
  if (holds_numbers(&column) && std::isnan(number_at(column, row))) return "NaN";
  if (column.holds == column_kind::numbers) return text_of_number(column.numbers[row]);
  const std::int64_t value = column.integers[row];
  if (column.holds == column_kind::integers) return fmt::to_string(value);
  if (column.holds == column_kind::labels)
    return has_label(column, row) ? column.labels[static_cast<std::size_t>(value)] : "";
  if (value == frame_column::missing) return "";
  if (std::abs(value) > duration::max() / column.unit) return "out of range";
  if (column.holds == column_kind::clocks) return text_of_clock(value * column.unit);
  if (column.unit == 24h) return format_date(timestamp{value * column.unit});
  std::string time = format_time(timestamp{value * column.unit});
  if (column.holds == column_kind::local_times) time.pop_back();  // the Z
  return time;
}

/// The cells as a CSV would hold them.
std::string as_csv_line(const table_shape::row& cells) {
  std::string line;
  for (const std::string& cell : cells) {
    const bool quoted = cell.find_first_of(",\"") != std::string::npos;
    if (quoted) line += '"';
    for (const char c : cell) line.append(c == '"' ? 2 : 1, c);
    line += quoted ? "\"," : ",";
  }
  line.pop_back();
  return line;
}

file_description describe_head(data_frame& frame, const file_input& input, head_limits limits) {
  const std::size_t width = frame.names.size();
  if (frame.rows == 0 || width == 0) throw data_error(input.path + ": the table is empty");
  if (width > max_row_columns)
    throw data_error(fmt::format("{}: a table has at most {} columns", input.path, max_row_columns));
  std::vector<frame_column> head;
  head.reserve(width);
  const std::size_t most_rows = std::min(frame.rows, limits.most_lines - 1);
  for (std::size_t place = 0; place < width; ++place) head.push_back(frame.column(place, most_rows));

  table_shape table{.rows = {}, .min_columns = width, .kinds = {}, .names = frame.names, .tickers = frame.tickers};
  for (std::size_t row = 0, bytes = 0; row < most_rows && limits.wants_more(row, bytes); ++row) {
    table_shape::row& cells = table.rows.emplace_back();
    for (const frame_column& column : head) cells.push_back(text_at(column, row));
    bytes += as_csv_line(cells).size() + 1;
  }
  table.kinds = column_kinds(table.rows, width);
  // A symbol of a wide table may have no price until long after the first rows.
  for (std::size_t place = 0; place < width; ++place) {
    if (holds_numbers(&head[place]) && meaning_of(frame.names[place]).role == column_role::unknown)
      table.kinds[place] = cell_kind::number;
    if (head[place].holds == column_kind::utc_times)
      table.zones[place] = head[place].labels.empty() ? input.options.base_layout.zone : head[place].labels.front();
  }
  return describe_frame(input.path, table, input.options);
}

file_description describe_first_rows(data_frame& frame, const file_input& input) {
  const file_description usual = describe_head(frame, input, {});
  return usual.lacks_spacing ? describe_head(frame, input, long_head) : usual;
}

class frame_reader final : public input_reader {
public:
  frame_reader(std::shared_ptr<data_frame> frame, const file_input& input, const reader_context& context)
      : input_reader(describe_first_rows(*frame, input), context), frame_(std::move(frame)),
        decoder_(description_.layout, *context.symbols, counts_, context.contracts), cells_(frame_->names.size()),
        general_(cells_.size()) {
    load_columns();
    frame_->time_type = type_of_times();
  }

  [[nodiscard]] symbol_counts counts_of(symbol_id symbol) const noexcept override { return decoder_.counts_of(symbol); }
  [[nodiscard]] std::uint64_t bytes_read() const noexcept override {
    return frame_->total_rows ? rows_before_ + next_row_ : frame_->bytes_read;
  }

private:
  struct used_column : frame_column {
    bool as_text = false;  ///< the decoder needs its text, as of a symbol or a condition
  };

  /// Null if the field is not there.
  used_column* load(const std::string& field) {
    const std::size_t number = column_number(field);
    if (number == 0 || number > cells_.size()) return nullptr;
    if (!columns_.contains(number)) columns_[number] = {frame_->column(number - 1, frame_->rows)};
    return &columns_[number];
  }

  void load_text(const std::string& field) {
    if (used_column* const column = load(field)) column->as_text = true;
  }

  void load_columns() {
    const std::vector<record_layout>& records = description_.layout.records;
    columns_.clear();
    times_ = load(records.front().time);
    time_unit_ = unit_of_times();
    for (const record_layout& record : records) {
      if (record.time != records.front().time || !record.date.empty()) time_unit_ = 0s;
      for (const auto& condition : record.where) load_text(condition.field);
      for (const std::string& field :
           {record.symbol, record.date, record.seq, record.venue, record.utc_offset, record.contract, record.split})
        load_text(field);
      for (const std::string& field : {record.price, record.bid, record.ask, record.volume}) {
        if (!holds_numbers(load(field))) load_text(field);
      }
    }
    if (time_unit_ == 0s) {
      for (const record_layout& record : records) load_text(record.time);
    } else {
      counted_times_ = {time_unit_, earliest_time.time_since_epoch() / time_unit_,
                        (latest_time - 1h).time_since_epoch() / time_unit_};
    }
    in_batches_ = plan_batches();
  }

  /// Zero unless the times are counts from 1970.
  [[nodiscard]] duration unit_of_times() const noexcept {
    const time_format format = description_.layout.time_format;
    if (times_ == nullptr || times_->holds == column_kind::numbers || times_->holds == column_kind::labels ||
        times_->holds == column_kind::clocks)
      return 0s;
    if (times_->holds == column_kind::integers) return epoch_unit_of(format);
    return format == time_format::text ? times_->unit : 0s;
  }

  [[nodiscard]] std::optional<frame_time_type> type_of_times() const {
    if (time_unit_ == 0s || times_->holds == column_kind::integers) return std::nullopt;
    frame_time_type type{column_number(description_.layout.records.front().time) - 1,
                         times_->holds == column_kind::local_times, time_unit_, description_.layout.zone};
    if (!type.local) type.zone = times_->labels.empty() ? "UTC" : times_->labels.front();
    return type;
  }

  [[nodiscard]] bool has_local_times() const noexcept {
    return times_ != nullptr && times_->holds == column_kind::local_times && description_.layout.zone != "UTC" &&
           !description_.layout.wall_clock;
  }

  /// False if every row must be decoded alone.
  bool plan_batches() {
    const layout& rows = description_.layout;
    if (!suits_batches(rows) || (description_.timed && time_unit_ == 0s) || has_local_times()) return false;
    prices_.clear();
    asks_.clear();
    labels_.clear();
    splits_.clear();
    volumes_.clear();
    symbols_ = load(rows.records.front().symbol);
    for (const record_layout& record : rows.records) {
      prices_.push_back(load(record.price.empty() ? record.bid : record.price));
      if (record.price.empty()) asks_.push_back(load(record.ask));
      splits_.push_back(load(record.split));
      volumes_.push_back(load(record.volume));
      if (splits_.back() != nullptr && !holds_numbers(splits_.back())) return false;
      if (volumes_.back() != nullptr && !holds_numbers(volumes_.back())) return false;
      if (symbols_ != nullptr) continue;
      if (!valid_symbol(record.name)) return false;
      labels_.push_back({record.name});
    }
    if (symbols_ != nullptr) {
      if (symbols_->holds != column_kind::labels) return false;
      for (const std::string& name : symbols_->labels) labels_.push_back({trimmed(name)});
    }
    return std::ranges::all_of(prices_, holds_numbers) && std::ranges::all_of(asks_, holds_numbers);
  }

  /// `general_row` unless the time is a count in range.
  [[nodiscard]] timestamp time_at(std::size_t row) const noexcept {
    return time_unit_ == 0s ? column_batch::general_row : counted_times_(times_->integers[row]);
  }

  void fill_batch(std::size_t first, std::size_t count) {
    const std::size_t kinds = prices_.size();
    batch_.times.resize(count);
    batch_.prices.resize(count * kinds);
    batch_.asks.resize(count * asks_.size());
    batch_.labels = labels_;
    if (symbols_ != nullptr) batch_.codes = symbols_->integers.subspan(first, count);
    fill_times(first);
    for (std::size_t kind = 0; kind < kinds; ++kind) {
      copy_numbers(*prices_[kind], first, kinds, std::span{batch_.prices}.subspan(kind));
      if (!asks_.empty()) copy_numbers(*asks_[kind], first, kinds, std::span{batch_.asks}.subspan(kind));
    }
    single_out_bad_prices();
    for (std::size_t kind = 0; kind < kinds; ++kind) single_out_extras(first, kind);
  }

  /// A row with no symbol is decoded alone.
  void fill_times(std::size_t first) {
    const std::span times{batch_.times};
    if (description_.timed) {
      std::ranges::transform(times_->integers.subspan(first, times.size()), times.begin(), counted_times_);
    } else {
      std::ranges::fill(times, timestamp{});
    }
    if (symbols_ == nullptr) return;
    const std::span codes = batch_.codes;
    const std::size_t labels = symbols_->labels.size();
    for (std::size_t row = 0; row < times.size(); ++row)
      times[row] = static_cast<std::size_t>(codes[row]) < labels ? times[row] : column_batch::general_row;
  }

  void single_out_bad_prices() {
    const std::span prices{batch_.prices};
    const std::span asks{batch_.asks};
    for (std::size_t at = 0; at < prices.size(); ++at) {
      const bool is_plain =
          asks.empty() ? usable(prices[at]) || std::isnan(prices[at]) : is_plain_quote(prices[at], asks[at]);
      if (!is_plain) [[unlikely]]
        batch_.times[at / prices_.size()] = column_batch::general_row;
    }
  }

  /// Rows with a split, and days that may have had no trade, are decoded alone.
  void single_out_extras(std::size_t first, std::size_t kind) {
    const std::size_t kinds = prices_.size();
    for (std::size_t row = 0; splits_[kind] != nullptr && row < batch_.times.size(); ++row) {
      const double ratio = number_at(*splits_[kind], first + row);
      if (ratio != 0 && ratio != 1 && !std::isnan(ratio)) batch_.times[row] = column_batch::general_row;
    }
    const std::size_t stride = symbols_ == nullptr ? kinds : 0;
    for (std::size_t row = 0; volumes_[kind] != nullptr && row < batch_.times.size(); ++row) {
      if (number_at(*volumes_[kind], first + row) == 0 && may_repeat(batch_.prices, row * kinds + kind, stride))
        batch_.times[row] = column_batch::general_row;
    }
  }

  bool decode_rows(std::vector<tick>& ticks) override {
    while (next_row_ == frame_->rows) {
      const std::size_t rows_done = next_row_;
      if (!frame_->next_part()) return false;
      rows_before_ += rows_done;
      next_row_ = 0;
      load_columns();
    }
    const std::size_t first = next_row_;
    if (!in_batches_) {
      decode_row(first, ticks);
      ++next_row_;
      return true;
    }
    // A block ends with the row that fills it.
    const std::size_t count =
        std::clamp<std::size_t>((ticks_per_block - ticks.size()) / prices_.size(), 1, frame_->rows - first);
    fill_batch(first, count);
    for (std::size_t row = decoder_.finish(batch_, 0, ticks); row < count;
         row = decoder_.finish(batch_, row + 1, ticks))
      decode_row(first + row, ticks);
    next_row_ += count;
    return true;
  }

  void decode_row(std::size_t row, std::vector<tick>& ticks) {
    const timestamp time = time_at(row);
    general_.time = time == column_batch::general_row ? std::nullopt : std::optional{time};
    general_.time_is_local = has_local_times();
    bool blank = !general_.time;
    for (const auto& [number, column] : columns_) {
      std::string& cell = cells_[number - 1];
      cell = column.as_text || (&column == times_ && !general_.time) ? text_at(column, row) : "";
      general_.texts[number] = trimmed(cell);
      general_.numbers[number] = holds_numbers(&column) ? std::optional{number_at(column, row)} : std::nullopt;
      blank = blank && !holds_numbers(&column) && is_blank_row(cell, ',');
    }
    if (blank) return;
    if (!description_.timed) decoder_.stamp_untimed(row_stamp(counts_.records));
    const char* const fault = decoder_.decode(general_, ticks);
    if (fault == nullptr) return;
    for (const auto& [number, column] : columns_) cells_[number - 1] = text_at(column, row);
    reject(as_csv_line(cells_), rows_before_ + row + 1, fault);
  }

  std::shared_ptr<data_frame> frame_;
  record_decoder decoder_;
  std::uint64_t rows_before_ = 0;  // in earlier parts
  std::size_t next_row_ = 0;
  std::map<std::size_t, used_column> columns_;  // by their numbers from 1
  const frame_column* times_ = nullptr;
  duration time_unit_{};  // zero if the times are read as text
  counted_times counted_times_;

  bool in_batches_ = false;
  const frame_column* symbols_ = nullptr;
  std::vector<const frame_column*> prices_;  // or bids; one for each kind of record
  std::vector<const frame_column*> asks_;
  std::vector<const frame_column*> splits_;  // for each kind of record; null if it has none
  std::vector<const frame_column*> volumes_;
  std::vector<column_batch::label> labels_;
  column_batch batch_;

  table_shape::row cells_;  // holds the texts of `general_`
  typed_row general_;
};

}  // namespace

std::unique_ptr<input_reader> open_frame(std::shared_ptr<data_frame> frame, const file_input& input,
                                         const reader_context& context) {
  return std::make_unique<frame_reader>(std::move(frame), input, context);
}

}  // namespace tickfit
