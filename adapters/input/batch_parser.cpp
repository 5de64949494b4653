#include "adapters/input/batch_parser.hpp"

#include "adapters/input/record_decoder.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/strings.hpp"

#include <cmath>

namespace tickfit {

bool batch_parser::suits(const layout& rows) {
  const auto in_row = [&rows](const std::string& field) {
    return column_number(field) >= 1 && column_number(field) <= rows.min_columns;
  };
  const bool is_wide = rows.records.size() > 1;
  const auto is_whole = [&](const record_layout& record) {
    const bool has_symbol =
        record.symbol.empty() ? !is_wide || valid_symbol(record.name) : !is_wide && in_row(record.symbol);
    return has_symbol && in_row(record.time) &&
           (record.price.empty() ? in_row(record.bid) && in_row(record.ask) : in_row(record.price));
  };
  return suits_batches(rows) && rows.separator != ' ' && std::ranges::all_of(rows.records, is_whole);
}

batch_parser::batch_parser(const layout& rows)
    : layout_(&rows), times_(rows), time_(column_number(rows.records.front().time)),
      symbol_(column_number(rows.records.front().symbol)),
      expects_holes_(rows.records.size() > 1 &&
                     std::ranges::all_of(rows.records, &std::string::empty, &record_layout::bid)) {
  for (const record_layout& record : rows.records) {
    const bool has_quotes = record.price.empty();
    kinds_.push_back({column_number(has_quotes ? record.bid : record.price), has_quotes ? column_number(record.ask) : 0,
                      column_number(record.split), column_number(record.volume)});
    if (rows.records.size() > 1) labels_.push_back({record.name});
  }
}

void batch_parser::forget_labels() {
  constexpr std::size_t most_kept = 1U << 14U;
  if (names_.size() <= most_kept) return;
  cells_ = symbol_table();
  names_.clear();
  labels_.clear();
}

void batch_parser::parse(std::string_view lines, parsed_rows& batch) {
  const std::size_t rows = index_.build(lines, layout_->separator) ? index_.rows() : 0;
  batch.times.resize(rows);
  if (rows == 0) return;
  if (index_.columns() < layout_->min_columns || index_.columns() > layout_->max_columns) {
    std::ranges::fill(batch.times, column_batch::general_row);
    return;
  }
  parse_times(batch);
  const bool has_quotes = kinds_.front().ask != 0;
  batch.prices.resize(rows * kinds_.size());
  batch.asks.resize(has_quotes ? batch.prices.size() : 0);
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
    const kind_columns& columns = kinds_[kind];
    parse_numbers(columns.price, kind, batch.prices, batch);
    if (has_quotes) parse_numbers(columns.ask, kind, batch.asks, batch);
    if (columns.split != 0 && columns.split <= index_.columns()) single_out_splits(kind, batch);
    if (columns.volume != 0 && columns.volume <= index_.columns()) single_out_idle_days(kind, batch);
  }
  for (std::size_t at = 0; at < batch.asks.size(); ++at) {
    if (!is_plain_quote(batch.prices[at], batch.asks[at])) batch.times[at / kinds_.size()] = column_batch::general_row;
  }
  if (symbol_ != 0) code_symbols(batch);
}

void batch_parser::code_symbols(parsed_rows& batch) {
  batch.own_codes.resize(batch.times.size());
  batch.codes = batch.own_codes;
  row_index::cursor fields = index_.column(symbol_);
  for (std::int64_t& code : batch.own_codes) {
    const std::string_view cell = fields.next();
    symbol_id place = cells_.find(cell);
    if (place == no_symbol) [[unlikely]] {
      place = add_label(cell);
      if (place == no_symbol)
        batch.times[static_cast<std::size_t>(&code - batch.own_codes.data())] = column_batch::general_row;
    }
    code = place;
  }
}

symbol_id batch_parser::add_label(std::string_view cell) {
  const symbol_id place = cells_.intern(cell);
  if (place != no_symbol) labels_.push_back({names_.emplace_back(trimmed(cell))});
  return place;
}

void batch_parser::parse_times(column_batch& batch) {
  row_index::cursor fields = index_.column(time_);
  for (timestamp& time : batch.times) {
    if (!times_.read_alone(fields.next(), time)) time = column_batch::general_row;
  }
}

[[gnu::always_inline]] inline void batch_parser::parse_numbers(std::size_t column, std::size_t kind,
                                                               std::vector<double>& numbers,
                                                               column_batch& batch) const {
  const char decimal_mark = layout_->decimal_mark;
  const std::size_t stride = kinds_.size();
  row_index::cursor fields = index_.column(column);
  std::size_t at = kind;
  for (timestamp& time : batch.times) {
    const std::string_view cell = fields.next();
    if (!read_usable(cell, decimal_mark, numbers[at])) [[unlikely]] {
      numbers[at] = NAN;
      if (!expects_holes_ || !is_missing_mark(cell)) time = column_batch::general_row;
    }
    at += stride;
  }
}

void batch_parser::single_out_splits(std::size_t kind, column_batch& batch) const {
  row_index::cursor fields = index_.column(kinds_[kind].split);
  for (timestamp& time : batch.times) {
    const std::string_view cell = fields.next();
    const bool none = cell == "0.0" || cell == "1.0" || cell == "0" || cell == "1" || cell.empty();
    if (!none) time = column_batch::general_row;
  }
}

void batch_parser::single_out_idle_days(std::size_t kind, column_batch& batch) const {
  row_index::cursor fields = index_.column(kinds_[kind].volume);
  const std::size_t stride = symbol_ == 0 ? kinds_.size() : 0;
  for (std::size_t row = 0; row < batch.times.size(); ++row) {
    const std::string_view cell = fields.next();
    const bool may_be_zero = !cell.empty() && cell.front() <= '0';
    if (may_be_zero && may_repeat(batch.prices, row * kinds_.size() + kind, stride))
      batch.times[row] = column_batch::general_row;
  }
}

}  // namespace tickfit
