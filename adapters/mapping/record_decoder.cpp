#include "adapters/mapping/record_decoder.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/percent_escape.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/window/sample_ring.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tickfit {

record_decoder::record_decoder(layout source, symbol_table& symbols, input_counts& counts)
    : layout_(std::move(source)), symbols_(&symbols), counts_(&counts), splitter_(layout_.separator),
      json_(layout_.format == record_format::json ? std::make_unique<json_fields>() : nullptr), times_(layout_) {
  for (const record_layout& record : layout_.records) {
    record_kind kind{{},
                     place_of(record.time),
                     place_of(record.date),
                     place_of(record.symbol),
                     place_of(record.price),
                     place_of(record.bid),
                     place_of(record.ask),
                     place_of(record.seq),
                     record.name,
                     record.suffix};
    for (const auto& condition : record.where) kind.where.push_back({place_of(condition.field), condition.values});
    kinds_.push_back(std::move(kind));
  }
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

const char* record_decoder::decode(std::string_view record, std::vector<tick>& out) {
  for (const std::string& separator : layout_.topic_separators) {
    const std::size_t end = record.find(separator);
    if (end != std::string_view::npos) return decode(record.substr(0, end), record.substr(end + separator.size()), out);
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
      return std::ranges::count(test.values, field(test.field)) > 0;
    };
    if (!kind.where.empty() && !std::ranges::all_of(kind.where, holds)) continue;
    matched = true;
    const char* const fault = decode_as(kind, out);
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
  if (symbol == no_symbol) [[unlikely]] {  // past the limit, which the engine counts
    out.push_back({{}, 0, no_symbol});
    return nullptr;
  }
  if (symbol >= states_.size()) states_.resize(std::size_t{symbol} + 1);
  symbol_state& state = states_[symbol];

  timestamp time;
  if (const std::string_view text = field(kind.time); text.empty()) {
    if (!untimed_) return "no time";
    time = *untimed_;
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
    return nullptr;
  }
  bool after_gap = false;
  if (const std::string_view seq = field(kind.seq); !seq.empty()) {
    if (const char* const fault = follow_sequence(seq, state, after_gap)) return fault;
  }
  tick& made = out.emplace_back();
  made.time = time;
  made.price = price;
  made.symbol = symbol;
  made.after_gap = after_gap;
  return nullptr;
}

[[gnu::always_inline]] inline const char* record_decoder::find_symbol(record_kind& kind, symbol_id& symbol) {
  symbol = kind.named_symbol;
  if (symbol != no_symbol) return nullptr;
  const std::string_view stem = kind.symbol == absent ? std::string_view{kind.name} : field(kind.symbol);
  const std::string_view name =
      kind.suffix.empty() || stem.empty() ? stem : name_buffer_.assign(stem).append(kind.suffix);
  symbol = symbols_->intern(name);
  if (kind.symbol == absent) kind.named_symbol = symbol;
  return symbol != no_symbol || valid_symbol(name) ? nullptr : "a symbol must be 1 to 128 bytes of UTF-8";
}

[[gnu::always_inline]] inline const char* record_decoder::read_value(std::string_view text, double& value) const {
  const bool is_number = !text.empty() && read_number(text, layout_.decimal_mark, value);
  if (is_number && usable(value)) [[likely]]
    return nullptr;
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
  counts_->crossed += std::uint64_t{state.bid > state.ask};
  price = (state.bid + state.ask) / 2;
  return nullptr;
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
