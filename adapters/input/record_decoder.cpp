#include "adapters/input/record_decoder.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/percent_escape.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/core/glob.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tickfit {

record_decoder::record_decoder(layout source, symbol_table& symbols, input_counts& counts)
    : layout_(std::move(source)), symbols_(&symbols), counts_(&counts), splitter_(layout_.separator),
      json_(layout_.format == record_format::json ? std::make_unique<json_fields>(layout_.envelope) : nullptr),
      times_(layout_) {
  for (const record_layout& record : layout_.records) {
    record_kind kind{{},
                     place_of(record.time),
                     place_of(record.date),
                     place_of(record.symbol),
                     place_of(record.price),
                     place_of(record.bid),
                     place_of(record.ask),
                     place_of(record.seq),
                     place_of(record.utc_offset),
                     place_of(record.venue),
                     record.name,
                     record.suffix};
    for (const auto& condition : record.where) kind.where.push_back({place_of(condition.field), condition.values});
    kinds_.push_back(std::move(kind));
  }
  const record_kind& only = kinds_.front();
  const auto in_row = [this](std::size_t place) { return place >= 1 && place <= layout_.min_columns; };
  has_plain_rows_ = !json_ && kinds_.size() == 1 && only.where.empty() && only.suffix.empty() &&
                    layout_.comments.empty() && layout_.topic_separators.empty() && layout_.price_divisor == 1 &&
                    in_row(only.time) &&
                    (in_row(only.price) || (only.price == absent && in_row(only.bid) && in_row(only.ask))) &&
                    layout_.separator != ' ' && (only.symbol == absent || in_row(only.symbol)) &&
                    std::min({only.date, only.seq, only.venue, only.utc_offset}) == absent;
}

[[gnu::always_inline]] inline bool record_decoder::read_usable(std::string_view text, double& value) const noexcept {
  return digit_words::read_short_decimal(text, layout_.decimal_mark, value) ||
         (read_number(text, layout_.decimal_mark, value) && usable(value));
}

[[gnu::always_inline]] inline bool record_decoder::read_plain_price(const record_kind& kind, const row_index& rows,
                                                                    std::size_t row, symbol_state& state,
                                                                    double& price) const noexcept {
  if (kind.price != absent) return read_usable(rows.field(row, kind.price), price);
  double bid = 0;
  double ask = 0;
  if (!read_usable(rows.field(row, kind.bid), bid) || !read_usable(rows.field(row, kind.ask), ask) || bid <= 0 ||
      bid > ask)
    return false;
  state.bid = bid;
  state.ask = ask;
  price = (bid + ask) / 2;
  return true;
}

std::size_t record_decoder::place_of(const std::string& field) {
  if (field.empty()) return absent;
  if (field == topic_field) return 0;
  if (json_) {
    const std::size_t place = json_->want(field);
    columns_ = std::max(columns_, place);
    return place;
  }
  std::size_t column = 0;
  const std::string_view text = field;
  if (std::from_chars(text.begin(), text.end(), column).ptr != text.end() || column < 1 || column > max_row_columns) {
    throw usage_error("'" + printable(field) + "' is not a column number");
  }
  return column;
}

std::size_t record_decoder::decode_plain(const row_index& rows, std::size_t first, std::vector<tick>& out) {
  if (rows.columns() < layout_.min_columns || rows.columns() > layout_.max_columns) return first;
  const record_kind& kind = kinds_.front();
  std::size_t row = first;
  for (; row < rows.rows(); ++row) {
    const symbol_id symbol = kind.symbol == absent ? kind.named_symbol : symbols_->find(rows.field(row, kind.symbol));
    double price = 0;
    timestamp time;
    if (symbol >= states_.size() || !read_plain_price(kind, rows, row, states_[symbol], price) ||
        !times_.read_quickly(rows.field(row, kind.time), states_[symbol].times, time)) {
      break;
    }
    tick& made = out.emplace_back();
    made.time = time;
    made.price = price;
    made.symbol = symbol;
  }
  if (row > first) last_time_ = out.back().time;
  counts_->records += row - first;
  return row;
}

const char* record_decoder::decode(std::string_view record, std::vector<tick>& out) {
  for (const std::string& comment : layout_.comments) {
    if (!record.starts_with(comment)) continue;
    ++counts_->records;
    ++counts_->other;
    return nullptr;
  }
  for (const std::string& separator : layout_.topic_separators) {
    const std::size_t end = record.find(separator);
    if (end != std::string_view::npos) return decode(record.substr(0, end), record.substr(end + separator.size()), out);
  }
  if (json_ && layout_.topic_separators.empty()) {
    const auto [topic, payload] = split_before_json(record);
    if (!topic.empty()) return decode(topic, payload, out);
  }
  ++counts_->records;
  return layout_.topic_separators.empty() ? decode_payload({}, record, out) : "no topic and payload";
}

const char* record_decoder::decode(std::string_view topic, std::string_view record, std::vector<tick>& out) {
  ++counts_->records;
  topic = trimmed(topic);
  if (!consume(topic, layout_.topic_prefix)) return "an unknown topic";
  return decode_payload(layout_.escaped_topic ? percent_unescaped(topic, topic_buffer_) : topic, record, out);
}

const char* record_decoder::decode_payload(std::string_view topic, std::string_view payload, std::vector<tick>& out) {
  if (const char* const fault = split(payload)) return fault;
  fields_[0] = topic;

  const char* first_fault = nullptr;
  bool matched = false;
  for (record_kind& kind : kinds_) {
    const auto holds = [this](const record_kind::condition& test) {
      return std::ranges::any_of(test.values,
                                 [&](const std::string& value) { return glob_matches(value, field(test.field)); });
    };
    if (!kind.where.empty() && !std::ranges::all_of(kind.where, holds)) continue;
    matched = true;
    const char* const fault = kind.utc_offset == absent ? decode_as(kind, out) : take_context(kind);
    if (first_fault == nullptr) first_fault = fault;
  }
  if (!matched) ++counts_->other;
  return first_fault;
}

[[gnu::always_inline]] inline const char* record_decoder::split(std::string_view record) {
  if (json_) {
    fields_ = json_->fields();
    return json_->read(record) ? nullptr : "not valid JSON";
  }
  columns_ = splitter_.split(record);
  fields_ = splitter_.fields();
  if (columns_ == 0) return "a broken quote, or too many columns";
  if (columns_ < layout_.min_columns) return "too few columns";
  while (columns_ > layout_.max_columns && fields_[columns_].empty()) --columns_;
  return columns_ > layout_.max_columns ? "too many columns" : nullptr;
}

[[gnu::always_inline]] inline const char* record_decoder::decode_as(record_kind& kind, std::vector<tick>& out) {
  symbol_id symbol = no_symbol;
  if (const char* const fault = find_symbol(kind, symbol)) return fault;
  if (symbol >= unwanted_symbol) [[unlikely]] {  // the engine counts these
    out.push_back({last_time_, 0, symbol});
    return nullptr;
  }
  if (symbol >= states_.size()) states_.resize(std::size_t{symbol} + 1);
  const char* const fault = read_tick(kind, symbol, out);
  if (fault != nullptr) ++states_[symbol].counts.malformed;
  return fault;
}

const char* record_decoder::take_context(const record_kind& kind) {
  duration offset{};
  if (!read_count(field(kind.utc_offset), std::chrono::seconds{1}, offset) ||
      std::chrono::abs(offset) > std::chrono::days{1})
    return "not an offset from UTC";
  utc_offset_ = offset;
  ++counts_->other;
  if (!valid_symbol(field(kind.symbol))) return nullptr;
  for (record_kind& each : kinds_) {
    each.name = field(kind.symbol);
    each.named_symbol = no_symbol;
  }
  return nullptr;
}

[[gnu::always_inline]] inline const char* record_decoder::read_tick(const record_kind& kind, symbol_id symbol,
                                                                    std::vector<tick>& out) {
  symbol_state& state = states_[symbol];
  timestamp time;
  if (const std::string_view text = field(kind.time); text.empty()) {
    if (!untimed_) return "no time";
    time = *untimed_;
    counts_->untimed += std::uint64_t{kind.time != absent};
  } else if (!times_.read(field(kind.date), text, state.times, time)) {
    return "not a time";
  }

  double price = 0;
  if (const char* const fault = read_price(kind, state, price)) return fault;
  if (std::isnan(price)) {
    if (json_ && field(kind.price).data() == nullptr && field(kind.bid).data() == nullptr &&
        field(kind.ask).data() == nullptr)
      return "no price";
    ++counts_->no_price;
    ++state.counts.no_price;
    return nullptr;
  }
  bool after_gap = false;
  if (const std::string_view seq = field(kind.seq); !seq.empty()) {
    if (const char* const fault = follow_sequence(seq, state, after_gap)) return fault;
  }
  tick& made = out.emplace_back();
  made.time = last_time_ = time - utc_offset_;
  made.price = layout_.price_divisor == 1 ? price : price / layout_.price_divisor;
  made.symbol = symbol;
  made.after_gap = after_gap;
  return nullptr;
}

[[gnu::always_inline]] inline const char* record_decoder::find_symbol(record_kind& kind, symbol_id& symbol) {
  symbol = kind.named_symbol;
  if (symbol != no_symbol) return nullptr;
  std::string_view name = kind.symbol == absent ? std::string_view{kind.name} : field(kind.symbol);
  if ((kind.venue != absent || !kind.suffix.empty()) && !name.empty()) {
    name_buffer_.assign(name);
    if (const std::string_view venue = field(kind.venue); !venue.empty()) name_buffer_.append(1, '.').append(venue);
    name = name_buffer_.append(kind.suffix);
  }
  symbol = symbols_->intern(name);
  if (kind.symbol == absent && kind.venue == absent) kind.named_symbol = symbol;
  return symbol != no_symbol || valid_symbol(name) ? nullptr : "a symbol must be 1 to 128 bytes of UTF-8";
}

[[gnu::always_inline]] inline const char* record_decoder::read_value(std::string_view text, double& value) const {
  if (read_usable(text, value)) [[likely]]
    return nullptr;
  const bool is_number = read_number(text, layout_.decimal_mark, value);
  value = no_quote;
  if (is_missing_mark(text)) return nullptr;
  return is_number ? "the price is not finite, or is past 1e60" : "the price is not a number";
}

[[gnu::always_inline]] inline const char* record_decoder::read_price(const record_kind& kind, symbol_state& state,
                                                                     double& price) {
  if (const std::string_view text = field(kind.price); !text.empty() || kind.bid == absent)
    return read_value(text, price);

  double bid = 0;
  double ask = 0;
  if (const char* const fault = read_value(field(kind.bid), bid)) return fault;
  if (const char* const fault = read_value(field(kind.ask), ask)) return fault;
  price = no_quote;
  if (std::isnan(bid) && std::isnan(ask)) return nullptr;
  // An empty side is unchanged, and a zero one is no quote.
  if (!std::isnan(bid)) state.bid = bid == 0 ? no_quote : bid;
  if (!std::isnan(ask)) state.ask = ask == 0 ? no_quote : ask;
  if (state.bid > state.ask) {
    ++counts_->crossed;
    ++state.counts.crossed;
  }
  price = (state.bid + state.ask) / 2;
  return nullptr;
}

void record_decoder::forget(symbol_id symbol) noexcept {
  if (symbol < states_.size()) states_[symbol] = {};
  for (record_kind& kind : kinds_) kind.named_symbol = no_symbol;
}

const char* record_decoder::follow_sequence(std::string_view text, symbol_state& state, bool& after_gap) {
  std::uint64_t seq = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seq);
  if (error != std::errc{} || end != text.end()) return "seq is not a whole number";
  if (state.seq && seq < *state.seq) {
    ++counts_->restarts;
    after_gap = true;
  } else if (state.seq && seq - *state.seq > 1) {
    ++counts_->gaps;
    counts_->missing += seq - *state.seq - 1;
    after_gap = true;
  }
  state.seq = seq;
  return nullptr;
}

}  // namespace tickfit
