#pragma once
#include "adapters/input/column_batch.hpp"
#include "adapters/input/contract_table.hpp"
#include "adapters/input/input_counts.hpp"
#include "adapters/input/json_fields.hpp"
#include "adapters/input/row_splitter.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_reader.hpp"
#include "tickfit/core/symbol_table.hpp"

#include <limits>
#include <memory>
#include <optional>
#include <vector>

namespace tickfit {

/// As `symbol_table::intern`, but `no_symbol` for a name that is no valid symbol.
[[nodiscard]] inline symbol_id intern_symbol(symbol_table& symbols, std::string_view name) {
  const symbol_id known = symbols.find(name);
  return known != no_symbol || !valid_symbol(name) ? known : symbols.intern(name);
}

/// The column, from 1, of a field of a table; 0 if it is empty or the topic. Throws usage_error if it is no number.
[[nodiscard]] std::size_t column_number(std::string_view field);

/// The time of a row of an input that has none.
[[nodiscard]] inline timestamp row_stamp(std::uint64_t rows_before) noexcept {
  return timestamp{std::chrono::seconds{rows_before}};
}

/// The kind that a daily row with no volume has until `daily_rows` has seen whether its price is news.
inline constexpr tick_kind no_volume_kind = tick_kind::clock;

/// Whether a feed's tick only carries the sequence number of a record with no price.
[[nodiscard]] inline bool is_bare_number(const tick& one) noexcept {
  return one.kind == tick_kind::clock && one.price == 0;
}

/// A row of a data frame, indexed by column from 1. Its numbers and its time are used in place of their texts.
struct typed_row {
  explicit typed_row(std::size_t columns) : texts(columns + 1), numbers(columns + 1) {}

  std::vector<std::string_view> texts;
  std::vector<std::optional<double>> numbers;
  std::optional<timestamp> time;
  bool time_is_local = false;  ///< it is on the clock of the layout's zone
};

/// Turns the records of one input, rows of a file or messages of a feed, into ticks as a layout says.
class record_decoder {
public:
  /// `symbols` and `counts` must outlive it. Throws usage_error if the layout names no such field.
  /// Contracts are read only if there is a table for them.
  record_decoder(layout source, symbol_table& symbols, input_counts& counts, contract_table* contracts = nullptr);

  /// Appends the record's ticks to `out`, and returns null; or returns why it is malformed, for the
  /// caller to count. `record_padding` bytes after the record must be readable.
  [[nodiscard]] const char* decode(std::string_view record, std::vector<tick>& out);
  /// The same, for a topic that came in a frame of its own.
  [[nodiscard]] const char* decode(std::string_view topic, std::string_view record, std::vector<tick>& out);
  /// The same, for a row that needs no splitting.
  [[nodiscard]] const char* decode(typed_row& row, std::vector<tick>& out);

  /// Appends the ticks of a batch's rows from `first` on. It stops at the end, or at a row that the caller must give
  /// to `decode`, and returns that row.
  [[nodiscard]] std::size_t finish(const column_batch& batch, std::size_t first, std::vector<tick>& out);

  /// From now on a record with no time gets this one, rather than being malformed.
  void stamp_untimed(timestamp time) noexcept { untimed_ = time; }

  /// A tick's sequence number, with its place among the ticks that `decode` appends to.
  struct numbered_tick {
    std::size_t place;
    std::uint64_t seq;
    bool timed;  ///< it was not stamped on receipt
  };
  /// From now on it appends sequence numbers to `numbers`, for the caller to follow. That must outlive the decoder.
  /// A number that comes with no price gets a tick that `is_bare_number`.
  void report_numbers(std::vector<numbered_tick>& numbers) noexcept { numbers_ = &numbers; }

  /// Goes on with another table, in which the symbols so far have the same numbers.
  void use_symbols(symbol_table& symbols) noexcept { symbols_ = &symbols; }
  /// For a caller that takes the numbers, after each record: frees the places of the symbols that were new, and gave
  /// neither one of these ticks nor a side of a quote.
  void drop_unused_newcomers(std::span<const tick> ticks) {
    if (!newcomers_.empty()) [[unlikely]]
      settle_newcomers(ticks);
  }

  /// Asks for a field that the caller reads itself, and gives its place for `text_at`.
  [[nodiscard]] std::size_t want(const std::string& field) { return place_of(field); }
  /// Of the record that has just given a tick.
  [[nodiscard]] std::string_view text_at(std::size_t place) const noexcept { return field(place); }

  /// Drops all that it knows of a symbol, whose number may then go to another.
  void forget(symbol_id symbol) noexcept;

  [[nodiscard]] symbol_counts counts_of(symbol_id symbol) const noexcept {
    if (symbol >= states_.size()) return {};
    symbol_counts counts = states_[symbol].counts;
    counts.seen = counts.seen || states_[symbol].times.last != earliest_time;
    return counts;
  }

  [[nodiscard]] time_spelling spelling() const noexcept { return times_.spelling(); }

private:
  static constexpr std::size_t absent = SIZE_MAX;
  static constexpr double no_quote = std::numeric_limits<double>::quiet_NaN();

  /// A `record_layout` with its fields as places in the array of field texts.
  struct record_kind {
    struct condition {
      std::size_t field;
      record_layout::condition test;
    };
    std::vector<condition> where;
    std::size_t time, date, symbol, price, bid, ask, seq, utc_offset, venue, contract, split, volume;
    std::string name;
    std::string suffix;
    symbol_id named_symbol = no_symbol;
    bool has_extras = false;  ///< a contract, a split or a volume
  };

  struct symbol_state {
    time_reader::history times;
    double bid = no_quote;
    double ask = no_quote;
    bool goes_below_zero = false;  ///< so that 0 and -1 are quotes like any other
    bool gap_owed = false;         ///< ticks were lost before a record with no price
    std::optional<std::uint64_t> seq;
    symbol_counts counts;
  };

  std::size_t place_of(const std::string& field);
  [[nodiscard]] bool marks_no_price(const column_batch& batch, std::size_t row) const noexcept;
  /// `symbol_of(row, kind)` numbers the symbols, for `kinds` kinds of record. `Plain` promises the commonest rows,
  /// which have times, and prices that stand as they are written.
  template <bool Plain, class SymbolOf>
  std::size_t finish_rows(const column_batch& batch, std::size_t first, std::size_t kinds, SymbolOf symbol_of,
                          std::vector<tick>& out);
  [[nodiscard]] bool is_comment(std::string_view record) const noexcept;
  [[nodiscard]] const char* decode_fields(std::vector<tick>& out);
  [[nodiscard]] const char* decode_payload(std::string_view topic, std::string_view payload, std::vector<tick>& out);
  [[nodiscard]] const char* decode_elements(std::string_view topic, std::vector<tick>& out);
  [[nodiscard]] symbol_id intern(std::string_view name);
  [[nodiscard]] bool marks_no_price(double value) const noexcept {
    return std::ranges::count(layout_.no_price, value) > 0;
  }
  [[nodiscard]] const char* split(std::string_view record);
  [[nodiscard]] const char* decode_as(record_kind& kind, std::vector<tick>& out);
  [[nodiscard]] const char* take_context(const record_kind& kind);
  [[nodiscard]] const char* read_tick(const record_kind& kind, symbol_id symbol, std::vector<tick>& out);
  [[nodiscard]] const char* add_price(const record_kind& kind, symbol_id symbol, timestamp time,
                                      std::vector<tick>& out);
  [[nodiscard]] const char* add_with_extras(const record_kind& kind, symbol_id symbol, timestamp time,
                                            std::vector<tick>& out);
  [[nodiscard]] const char* find_symbol(record_kind& kind, symbol_id& symbol);
  /// Leaves `price` NaN if there is none.
  [[nodiscard]] const char* read_price(const record_kind& kind, symbol_state& state, double& price);
  [[nodiscard]] const char* read_value(std::size_t place, double& value) const;
  void settle_newcomers(std::span<const tick> ticks);
  void follow_unpriced(const record_kind& kind, symbol_id symbol, timestamp time, std::vector<tick>& out);
  /// True if ticks were lost before this one.
  [[nodiscard]] bool follow_sequence(std::uint64_t seq, symbol_state& state);

  [[nodiscard]] std::string_view field(std::size_t place) const noexcept {
    return place <= columns_ ? fields_[place] : std::string_view{};
  }

  [[nodiscard]] bool has_number(std::size_t place) const noexcept {
    return typed_ != nullptr && place <= columns_ && typed_->numbers[place];
  }

  layout layout_;
  symbol_table* symbols_;
  input_counts* counts_;
  contract_table* contracts_;
  row_splitter splitter_;
  std::unique_ptr<json_fields> json_;
  time_reader times_;
  std::vector<record_kind> kinds_;
  std::vector<symbol_state> states_;
  std::string_view* fields_ = nullptr;
  std::size_t columns_ = 0;
  const typed_row* typed_ = nullptr;  // null unless the fields are those of such a row
  std::vector<numbered_tick>* numbers_ = nullptr;
  std::vector<symbol_id> newcomers_;  // kept only while numbers are reported
  std::optional<timestamp> untimed_;
  duration utc_offset_{};
  timestamp last_time_ = earliest_time;  // given to ticks of unwanted symbols, to keep their place in a merge
  std::string topic_buffer_;
  std::string name_buffer_;
};

}  // namespace tickfit
