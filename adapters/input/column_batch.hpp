#pragma once
#include "adapters/input/layout.hpp"
#include "tickfit/core/tick.hpp"
#include "tickfit/window/sample_ring.hpp"

#include <algorithm>
#include <span>

namespace tickfit {

/// Consecutive rows of a text file or a data frame, as typed columns. Making one needs nothing from earlier rows, so
/// any thread may do it. `record_decoder::finish` then turns the batches of an input into ticks, in order.
struct column_batch {
  /// Stands in `times` for a row that is to be decoded alone: one that is malformed, or depends on earlier rows.
  static constexpr timestamp general_row = timestamp::min();

  struct label {
    std::string_view name;
    symbol_id symbol = no_symbol;  ///< filled in when the label is first used
  };

  std::vector<timestamp> times;
  /// Row after row, a usable number or NaN for each kind of record. They are bids if there are `asks`.
  std::vector<double> prices;
  std::vector<double> asks;

  /// A place in `labels` for each row. With no codes, each kind of record has one label. With no labels either, the
  /// layout names the symbol.
  std::span<const std::int64_t> codes;
  std::span<label> labels;
};

/// Whether a quote may go in a batch. One that is crossed or lacks a side is a general row.
[[nodiscard]] inline bool is_plain_quote(double bid, double ask) noexcept {
  return bid > 0 && bid <= ask && usable(ask);
}

/// Whether a price may be that of the row before it in time, so that its volume matters. `stride` places in `prices`
/// lie between the rows of one symbol; 0 if that is not known.
[[nodiscard]] inline bool may_repeat(std::span<const double> prices, std::size_t at, std::size_t stride) noexcept {
  if (at < stride || at + stride >= prices.size()) return true;
  const auto differs = [price = prices[at]](double other) { return other < price || other > price; };
  return !differs(prices[at - stride]) || !differs(prices[at + stride]);
}

/// Whether a row holds no more than a batch does: a time, a symbol, and a price or a quote for each kind of record.
[[nodiscard]] inline bool suits_batches(const layout& rows) {
  const record_layout& first = rows.records.front();
  const auto is_plain = [&first](const record_layout& record) {
    return record.time == first.time && record.symbol == first.symbol && record.price.empty() == first.price.empty() &&
           record.where.empty() && record.date.empty() && record.seq.empty() && record.venue.empty() &&
           record.utc_offset.empty() && record.suffix.empty() && record.contract.empty();
  };
  return rows.format == record_format::delimited && rows.comments.empty() && rows.topic_separators.empty() &&
         (rows.no_price.empty() || rows.records.size() == 1) && std::ranges::all_of(rows.records, is_plain);
}

}  // namespace tickfit
