#pragma once
#include "adapters/bus/adjust_decoder.hpp"
#include "adapters/bus/plain_ticks.hpp"
#include "adapters/bus/tick_batch.hpp"
#include "adapters/input/record_decoder.hpp"

#include <set>

namespace tickfit {

enum class feed_notice : std::uint8_t { none, recording_begins, recording_ends };

/// What a message says beside its ticks. It stands until the decoder's next message.
struct feed_message {
  feed_notice notice = feed_notice::none;
  std::span<const record_decoder::numbered_tick> numbers = {};
  const batch_place* batch = nullptr;
};

/// The layout of tickfit's own JSON ticks.
[[nodiscard]] layout native_layout();
/// Whether batches and recordings may come beside the layout's messages.
[[nodiscard]] bool is_native(const layout& messages);

/// The topic prefixes that bring the chosen symbols, and as little else as the layout allows.
[[nodiscard]] std::vector<std::string> subscriptions_for(const layout& messages, const symbol_choice& choice);
/// Those that bring the batches of these partitions and the chosen symbols' splits, and no other ticks.
[[nodiscard]] std::vector<std::string> partition_subscriptions(std::span<const std::string> partitions,
                                                               const layout& messages, const symbol_choice& choice);

/// Turns the messages of one feed into ticks. Malformed ones are counted. Sequence numbers are left to a
/// `feed_merger`.
class feed_decoder {
public:
  /// `name` places malformed messages. `symbols` must outlive the decoder.
  feed_decoder(std::string name, const layout& messages, symbol_table& symbols);

  /// Appends a message's ticks to `out`. `second` is its second frame, if it has one; `received` stamps
  /// a tick that has no time.
  feed_message decode(std::string_view first, const std::optional<std::string_view>& second, timestamp received,
                      std::vector<tick>& out);

  /// Goes on with another table, in which the symbols so far have the same numbers.
  void use_symbols(symbol_table& symbols) noexcept {
    symbols_ = &symbols;
    records_.use_symbols(symbols);
  }
  void forget(symbol_id symbol) noexcept { records_.forget(symbol); }
  [[nodiscard]] const input_counts& counts() const noexcept { return counts_; }

private:
  /// A copy with `record_padding` bytes after it.
  [[nodiscard]] std::string_view padded(std::string_view record);
  [[nodiscard]] symbol_id intern(std::string_view symbol);
  /// False if the message needs more than the short cut.
  [[nodiscard]] bool decode_plain(std::string_view message, std::vector<tick>& out);
  [[nodiscard]] feed_message decode_any(std::string_view first, std::optional<std::string_view> second,
                                        timestamp received, std::vector<tick>& out);
  [[nodiscard]] const char* decode_ticks(std::string_view first, std::optional<std::string_view> second,
                                         std::vector<tick>& out);
  /// Reads what a native tick says of its kind.
  [[nodiscard]] const char* read_kind(tick& one) const;
  [[nodiscard]] const char* decode_adjustment(std::string_view topic, std::string_view payload, std::vector<tick>& out);
  [[nodiscard]] const char* decode_batch(std::string_view topic, std::string_view payload, std::vector<tick>& out);

  std::string name_;
  bool native_;  // so that batches and recordings may come too
  bool native_json_ = false;
  std::optional<plain_ticks> plain_;  // empty if the layout reads such messages in some other way
  std::string suffix_;
  symbol_table* symbols_;
  input_counts counts_;
  record_decoder records_;
  std::vector<record_decoder::numbered_tick> numbers_;
  // Places of a native tick's fields:
  std::size_t time_field_ = 0;
  std::size_t daily_field_ = 0;
  std::size_t roll_field_ = 0;
  adjust_decoder adjustments_;
  std::vector<char> padded_;
  tick_batch batch_;
  std::vector<symbol_id> batch_symbols_;
  batch_place batch_place_;
  std::set<std::string, std::less<>> partitions_;
};

}  // namespace tickfit
