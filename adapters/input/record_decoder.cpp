#include "adapters/input/record_decoder.hpp"

#include "adapters/input/split_ratio.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/percent_escape.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace tickfit {
namespace {

/// Most files have no divisor, and a division is slow.
double in_units(double price, double divisor) noexcept {
  return divisor == 1 ? price : price / divisor;
}

}  // namespace

std::size_t column_number(std::string_view field) {
  if (field.empty() || field == topic_field) return 0;
  std::size_t column = 0;
  const char* const end = std::from_chars(field.begin(), field.end(), column).ptr;
  if (end != field.end() || column < 1 || column > max_row_columns)
    throw usage_error("'" + printable(field) + "' is not a column number");
  return column;
}

record_decoder::record_decoder(layout source, symbol_table& symbols, input_counts& counts, contract_table* contracts)
    : layout_(std::move(source)), symbols_(&symbols), counts_(&counts), contracts_(contracts),
      splitter_(layout_.separator),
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
                     contracts == nullptr ? absent : place_of(record.contract),
                     place_of(record.split),
                     place_of(record.volume),
                     record.name,
                     record.suffix};
    for (const auto& condition : record.where) kind.where.push_back({place_of(condition.field), condition});
    kind.has_extras = kind.contract != absent || kind.split != absent || kind.volume != absent;
    kinds_.push_back(std::move(kind));
  }
}

std::size_t record_decoder::place_of(const std::string& field) {
  if (field.empty()) return absent;
  if (!json_ || field == topic_field) return column_number(field);
  const std::size_t place = json_->want(field);
  columns_ = std::max(columns_, place);
  return place;
}

inline symbol_id record_decoder::intern(std::string_view name) {
  const bool from_table = !json_ && layout_.topic_separators.empty();
  if (from_table) name = without_formula_guard(name);
  if (const symbol_id known = symbols_->find(name); known != no_symbol) return known;
  const symbol_id added = intern_symbol(*symbols_, name);
  if (numbers_ != nullptr && added < unwanted_symbol) newcomers_.push_back(added);
  return added;
}

void record_decoder::settle_newcomers(std::span<const tick> ticks) {
  for (const symbol_id symbol : newcomers_) {
    const bool has_side = !std::isnan(states_[symbol].bid) || !std::isnan(states_[symbol].ask);
    if (has_side || std::ranges::count(ticks, symbol, &tick::symbol) > 0) continue;
    forget(symbol);
    symbols_->erase(symbol);
  }
  newcomers_.clear();
}

void record_decoder::follow_unpriced(const record_kind& kind, symbol_id symbol, timestamp time,
                                     std::vector<tick>& out) {
  const std::string_view text = field(kind.seq);
  if (text.empty()) return;
  std::uint64_t seq = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seq);
  if (error != std::errc{} || end != text.end()) return;  // It is counted already.
  if (numbers_ == nullptr) {
    states_[symbol].gap_owed = follow_sequence(seq, states_[symbol]);
  } else if (std::ranges::count(newcomers_, symbol) == 0 || std::ranges::count(out, symbol, &tick::symbol) > 0) {
    numbers_->push_back({out.size(), seq, !field(kind.time).empty()});
    out.push_back({time - utc_offset_, 0, symbol, false, tick_kind::clock});
  }
}

bool record_decoder::marks_no_price(const column_batch& batch, std::size_t row) const noexcept {
  return marks_no_price(batch.prices[row]) || (!batch.asks.empty() && marks_no_price(batch.asks[row]));
}

template <bool Plain, class SymbolOf>
[[gnu::always_inline]] inline std::size_t record_decoder::finish_rows(const column_batch& batch, std::size_t first,
                                                                      std::size_t kinds, SymbolOf symbol_of,
                                                                      std::vector<tick>& out) {
  const bool timed = Plain || kinds_.front().time != absent;
  // The compiler keeps these in registers, as it cannot the members of the batch.
  const std::span times{batch.times};
  const std::span prices{batch.prices};
  const std::span asks{batch.asks};
  const double divisor = Plain ? 1 : layout_.price_divisor;
  const bool has_quotes = !Plain && !asks.empty();
  const bool has_marks = !Plain && !layout_.no_price.empty();
  const auto time_of = [&](std::size_t row) { return timed ? times[row] : row_stamp(counts_->records + row - first); };
  for (std::size_t row = first; row < times.size(); ++row) {
    if (times[row] == column_batch::general_row || (has_marks && marks_no_price(batch, row))) return row;
    const timestamp time = time_of(row);
    for (std::size_t kind = 0; kind < kinds; ++kind) {
      const symbol_id symbol = symbol_of(row, kind);
      if (symbol >= states_.size()) [[unlikely]] {
        // After a row's first kind, this means that there are too many symbols, which ends the reading.
        if (symbol == no_symbol) return row;
        if (symbol == unwanted_symbol) {
          out.push_back({last_time_, 0, symbol});
          continue;
        }
        states_.resize(std::size_t{symbol} + 1);
      }
      symbol_state& state = states_[symbol];
      state.times.add(time);
      double price = prices[row * kinds + kind];
      if (has_quotes) {
        state.bid = price;
        state.ask = asks[row * kinds + kind];
        price = (state.bid + state.ask) / 2;
      } else if (std::isnan(price)) {
        ++counts_->no_price;
        ++state.counts.no_price;
        continue;
      }
      tick& made = out.emplace_back();
      made.time = time;
      made.price = in_units(price, divisor);
      made.symbol = symbol;
      last_time_ = time;
    }
  }
  return times.size();
}

std::size_t record_decoder::finish(const column_batch& batch, std::size_t first, std::vector<tick>& out) {
  const auto by_label = [this, labels = batch.labels, codes = batch.codes](std::size_t row, std::size_t kind) {
    column_batch::label& label = labels[codes.empty() ? kind : static_cast<std::size_t>(codes[row])];
    if (label.symbol == no_symbol) [[unlikely]]
      label.symbol = codes.empty() ? intern_symbol(*symbols_, label.name) : intern(label.name);
    return label.symbol;
  };
  const auto by_layout = [symbol = kinds_.front().named_symbol](std::size_t /*row*/, std::size_t /*kind*/) {
    return symbol;
  };
  const bool is_plain =
      kinds_.front().time != absent && batch.asks.empty() && layout_.price_divisor == 1 && layout_.no_price.empty();
  const auto finish_by = [&](auto symbol_of, std::size_t kinds) {
    return is_plain && kinds == 1 ? finish_rows<true>(batch, first, 1, symbol_of, out)
                                  : finish_rows<false>(batch, first, kinds, symbol_of, out);
  };
  std::size_t end = 0;
  if (!batch.labels.empty()) {
    end = finish_by(by_label, kinds_.size());
  } else {
    end = finish_by(by_layout, 1);
  }
  counts_->records += end - first;
  return end;
}

[[gnu::always_inline]] inline bool record_decoder::is_comment(std::string_view record) const noexcept {
  return !layout_.comments.empty() && std::ranges::any_of(layout_.comments, [record](const std::string& start) {
    return record.starts_with(start);
  });
}

const char* record_decoder::decode(typed_row& row, std::vector<tick>& out) {
  ++counts_->records;
  if (is_comment(row.texts[1])) {
    ++counts_->other;
    return nullptr;
  }
  typed_ = &row;
  fields_ = row.texts.data();
  columns_ = row.texts.size() - 1;
  const char* const fault = decode_fields(out);
  typed_ = nullptr;
  return fault;
}

const char* record_decoder::decode(std::string_view record, std::vector<tick>& out) {
  if (is_comment(record)) {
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
  if (json_ && json_->elements() > 0) [[unlikely]]
    return decode_elements(topic, out);
  fields_[0] = topic;
  return decode_fields(out);
}

const char* record_decoder::decode_elements(std::string_view topic, std::vector<tick>& out) {
  const std::ptrdiff_t first = std::ssize(out);
  const char* first_fault = nullptr;
  for (std::size_t element = 0; element < json_->elements(); ++element) {
    json_->move_to(element);
    fields_[0] = topic;
    const char* const fault = decode_fields(out);
    if (first_fault == nullptr) first_fault = fault;
  }
  // Some list a message's trades newest first. Those with sequence numbers have been noted by their places.
  const std::span ticks{out.begin() + first, out.end()};
  if (ticks.empty() || (numbers_ != nullptr && !numbers_->empty())) return first_fault;
  if (ticks.front().time > ticks.back().time) std::ranges::reverse(ticks);
  std::ranges::stable_sort(ticks, {}, &tick::time);
  return first_fault;
}

[[gnu::always_inline]] inline const char* record_decoder::decode_fields(std::vector<tick>& out) {
  const char* first_fault = nullptr;
  bool matched = false;
  for (record_kind& kind : kinds_) {
    const auto holds = [this](const record_kind::condition& each) { return each.test.holds_for(field(each.field)); };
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
  if (typed_ != nullptr && typed_->time) {
    time = *typed_->time;
    state.counts.seen = true;
    if (typed_->time_is_local && !times_.from_local(local_time{time.time_since_epoch()}, state.times, time))
      return "not a time";
  } else if (const std::string_view text = field(kind.time); text.empty()) {
    if (!untimed_) {
      // A series with dates of its own may end before the others.
      double price = 0;
      const bool has_ended = !json_ && kinds_.back().time != kinds_.front().time &&
                             read_value(kind.price, price) == nullptr && std::isnan(price);
      return has_ended ? nullptr : "no time";
    }
    time = *untimed_;
    counts_->untimed += std::uint64_t{kind.time != absent};
  } else if (!times_.read(field(kind.date), text, state.times, time)) {
    return "not a time";
  }
  if (kind.has_extras) [[unlikely]]
    return add_with_extras(kind, symbol, time, out);
  return add_price(kind, symbol, time, out);
}

const char* record_decoder::add_with_extras(const record_kind& kind, symbol_id symbol, timestamp time,
                                            std::vector<tick>& out) {
  const std::optional<double> ratio = kind.split == absent ? 1 : read_split_cell(field(kind.split));
  if (!ratio) return "the split is not a ratio";
  if (kind.contract != absent && !valid_symbol(field(kind.contract))) return "no contract";
  const std::ptrdiff_t first = std::ssize(out);
  const char* const fault = add_price(kind, symbol, time, out);
  if (std::ssize(out) > first) {
    double volume = 0;
    if (kind.volume != absent && read_value(kind.volume, volume) == nullptr && volume == 0)
      out.back().kind = no_volume_kind;
    if (kind.contract != absent) out.back().symbol = contracts_->intern(symbol, field(kind.contract));
  }
  // A split comes before its row's price once the rows are in order of time.
  const auto place = layout_.newest_first ? out.end() : out.begin() + first;
  if (*ratio != 1) out.insert(place, {time - utc_offset_, *ratio, symbol, false, tick_kind::split});
  return fault;
}

[[gnu::always_inline]] inline const char* record_decoder::add_price(const record_kind& kind, symbol_id symbol,
                                                                    timestamp time, std::vector<tick>& out) {
  symbol_state& state = states_[symbol];
  double price = 0;
  if (const char* const fault = read_price(kind, state, price)) return fault;
  if (std::isnan(price)) {
    if (json_ && field(kind.price).data() == nullptr && field(kind.bid).data() == nullptr &&
        field(kind.ask).data() == nullptr)
      return "no price";
    ++counts_->no_price;
    ++state.counts.no_price;
    follow_unpriced(kind, symbol, time, out);
    return nullptr;
  }
  bool after_gap = false;
  if (const std::string_view text = field(kind.seq); !text.empty()) {
    std::uint64_t seq = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), seq);
    if (error != std::errc{} || end != text.end()) return "seq is not a whole number";
    if (numbers_ != nullptr) {
      numbered_tick& number = numbers_->emplace_back();
      number.place = out.size();
      number.seq = seq;
      number.timed = !field(kind.time).empty();
    } else {
      after_gap = follow_sequence(seq, state);
    }
  }
  last_time_ = time - utc_offset_;
  tick& made = out.emplace_back();
  made.time = last_time_;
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
    name_buffer_.append(kind.suffix);
    name = name_buffer_;
  }
  symbol = kind.symbol == absent ? intern_symbol(*symbols_, name) : intern(name);
  if (kind.symbol == absent && kind.venue == absent) kind.named_symbol = symbol;
  return symbol != no_symbol || valid_symbol(name) ? nullptr : "a symbol must be 1 to 128 bytes of UTF-8";
}

[[gnu::always_inline]] inline const char* record_decoder::read_value(std::size_t place, double& value) const {
  constexpr const char* unusable = "the price is not finite, or is past 1e60";
  if (has_number(place)) {
    value = typed_->numbers[place].value_or(no_quote);
    if (marks_no_price(value)) value = no_quote;
    return usable(value) || std::isnan(value) ? nullptr : unusable;
  }
  const std::string_view text = field(place);
  if (read_usable(text, layout_.decimal_mark, value)) [[likely]] {
    if (marks_no_price(value)) value = no_quote;
    return nullptr;
  }
  const bool is_number = read_number(text, layout_.decimal_mark, value);
  value = no_quote;
  if (is_missing_mark(text)) return nullptr;
  return is_number ? unusable : "the price is not a number";
}

[[gnu::always_inline]] inline const char* record_decoder::read_price(const record_kind& kind, symbol_state& state,
                                                                     double& price) {
  if (!field(kind.price).empty() || kind.bid == absent || has_number(kind.price)) return read_value(kind.price, price);

  double bid = 0;
  double ask = 0;
  if (const char* const fault = read_value(kind.bid, bid)) return fault;
  if (const char* const fault = read_value(kind.ask, ask)) return fault;
  price = no_quote;
  if (std::isnan(bid) && std::isnan(ask)) return nullptr;
  // For what has never been quoted below zero, 0 and -1 are no prices but ways to say that there is none.
  const auto is_placeholder = [](double side) { return side == 0 || side == -1; };
  state.goes_below_zero |= (bid < 0 && !is_placeholder(bid)) || (ask < 0 && !is_placeholder(ask));
  const auto update = [&](double& kept, double side) {
    if (std::isnan(side) && layout_.empty_side_unchanged) return;
    kept = is_placeholder(side) && !state.goes_below_zero ? no_quote : side;
  };
  update(state.bid, bid);
  update(state.ask, ask);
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

bool record_decoder::follow_sequence(std::uint64_t seq, symbol_state& state) {
  bool after_gap = std::exchange(state.gap_owed, false);
  if (state.seq && seq < *state.seq) {
    ++counts_->restarts;
    after_gap = true;
  } else if (state.seq && seq - *state.seq > 1) {
    ++counts_->gaps;
    counts_->missing += seq - *state.seq - 1;
    after_gap = true;
  }
  state.seq = seq;
  return after_gap;
}

}  // namespace tickfit
