#pragma once
#include "adapters/input/input_counts.hpp"
#include "adapters/input/json_fields.hpp"
#include "adapters/input/layout.hpp"
#include "adapters/input/row_index.hpp"
#include "adapters/input/row_splitter.hpp"
#include "adapters/input/symbol_table.hpp"
#include "adapters/text/time_reader.hpp"

#include <limits>
#include <memory>
#include <optional>
#include <vector>

namespace tickfit {

/// Turns the records of one input, rows of a file or messages of a feed, into ticks as a layout says.
class record_decoder {
public:
  /// `symbols` and `counts` must outlive it. Throws usage_error if the layout names no such field.
  record_decoder(layout source, symbol_table& symbols, input_counts& counts);

  /// Appends the record's ticks to `out`, and returns null; or returns why it is malformed, for the
  /// caller to count. `record_padding` bytes after the record must be readable.
  [[nodiscard]] const char* decode(std::string_view record, std::vector<tick>& out);
  /// The same, for a topic that came in a frame of its own.
  [[nodiscard]] const char* decode(std::string_view topic, std::string_view record, std::vector<tick>& out);

  /// Whether `decode_plain` can apply at all.
  [[nodiscard]] bool has_plain_rows() const noexcept { return has_plain_rows_; }
  /// A short cut for the commonest rows: one tick each, of a known symbol, with nothing to count. It
  /// decodes them from `first` on, and returns the first row that needs `decode`, if any does.
  [[nodiscard]] std::size_t decode_plain(const row_index& rows, std::size_t first, std::vector<tick>& out);

  /// From now on a record with no time gets this one, rather than being malformed.
  void stamp_untimed(timestamp time) noexcept { untimed_ = time; }

  /// Notes a quote that was read without it, since a later record may give one side only.
  void remember_quote(symbol_id symbol, double bid, double ask) {
    if (symbol >= states_.size()) states_.resize(std::size_t{symbol} + 1);
    states_[symbol].bid = bid;
    states_[symbol].ask = ask;
  }

  /// Drops all that it knows of a symbol, whose number may then go to another.
  void forget(symbol_id symbol) noexcept;

  /// What became of one symbol's records.
  struct symbol_counts {
    std::uint64_t malformed = 0;
    std::uint64_t no_price = 0;
    std::uint64_t crossed = 0;
  };
  [[nodiscard]] symbol_counts counts_of(symbol_id symbol) const noexcept {
    return symbol < states_.size() ? states_[symbol].counts : symbol_counts{};
  }

private:
  static constexpr std::size_t absent = SIZE_MAX;
  static constexpr double no_quote = std::numeric_limits<double>::quiet_NaN();

  /// A `record_layout` with its fields as places in the array of field texts.
  struct record_kind {
    struct condition {
      std::size_t field;
      std::vector<std::string> values;
    };
    std::vector<condition> where;
    std::size_t time, date, symbol, price, bid, ask, seq, utc_offset, venue;
    std::string name;
    std::string suffix;
    symbol_id named_symbol = no_symbol;
  };

  struct symbol_state {
    time_reader::history times;
    double bid = no_quote;
    double ask = no_quote;
    std::optional<std::uint64_t> seq;
    symbol_counts counts;
  };

  std::size_t place_of(const std::string& field);
  [[nodiscard]] const char* decode_payload(std::string_view topic, std::string_view payload, std::vector<tick>& out);
  [[nodiscard]] const char* split(std::string_view record);
  [[nodiscard]] const char* decode_as(record_kind& kind, std::vector<tick>& out);
  [[nodiscard]] const char* take_context(const record_kind& kind);
  [[nodiscard]] const char* read_tick(const record_kind& kind, symbol_id symbol, std::vector<tick>& out);
  [[nodiscard]] const char* find_symbol(record_kind& kind, symbol_id& symbol);
  /// Leaves `price` NaN if there is none.
  [[nodiscard]] const char* read_price(const record_kind& kind, symbol_state& state, double& price);
  [[nodiscard]] bool read_usable(std::string_view text, double& value) const noexcept;
  [[nodiscard]] bool read_plain_price(const record_kind& kind, const row_index& rows, std::size_t row,
                                      symbol_state& state, double& price) const noexcept;
  [[nodiscard]] const char* read_value(std::string_view text, double& value) const;
  [[nodiscard]] const char* follow_sequence(std::string_view text, symbol_state& state, bool& after_gap);

  [[nodiscard]] std::string_view field(std::size_t place) const noexcept {
    return place <= columns_ ? fields_[place] : std::string_view{};
  }

  layout layout_;
  symbol_table* symbols_;
  input_counts* counts_;
  row_splitter splitter_;
  std::unique_ptr<json_fields> json_;
  time_reader times_;
  std::vector<record_kind> kinds_;
  bool has_plain_rows_ = false;
  std::vector<symbol_state> states_;
  std::string_view* fields_ = nullptr;
  std::size_t columns_ = 0;
  std::optional<timestamp> untimed_;
  duration utc_offset_{};
  timestamp last_time_ = earliest_time;  // stamps the ticks that are only to be counted, so that they merge in place
  std::string topic_buffer_;
  std::string name_buffer_;
};

}  // namespace tickfit
