#pragma once
#include "adapters/bus/tick_batch.hpp"
#include "adapters/input/record_decoder.hpp"

#include <map>

namespace tickfit {

/// What a message says beside its ticks.
enum class feed_notice : std::uint8_t { none, gap, recording_begins, recording_ends };

/// The layout of tickfit's own JSON ticks.
[[nodiscard]] layout native_layout();
/// Whether batches and recordings may come beside the layout's messages.
[[nodiscard]] bool is_native(const layout& messages);

/// The topic prefixes that bring the chosen symbols, and as little else as the layout allows.
[[nodiscard]] std::vector<std::string> subscriptions_for(const layout& messages, const symbol_choice& choice);
/// Those that bring the batches of these partitions, and no other ticks.
[[nodiscard]] std::vector<std::string> partition_subscriptions(std::span<const std::string> partitions);

/// Turns the messages of one feed into ticks. Malformed ones are counted.
class feed_decoder {
public:
  /// `name` places malformed messages. `symbols` must outlive the decoder.
  feed_decoder(std::string name, const layout& messages, symbol_table& symbols);

  /// Appends a message's ticks to `out`. `second` is its second frame, if it has one; `received` stamps
  /// a tick that has no time.
  feed_notice decode(std::string_view first, std::optional<std::string_view> second, timestamp received,
                     std::vector<tick>& out);

  void forget(symbol_id symbol) noexcept { records_.forget(symbol); }
  [[nodiscard]] const input_counts& counts() const noexcept { return counts_; }

private:
  struct batch_position {
    std::uint64_t run = 0;
    std::uint64_t next_seq = 0;
  };

  [[nodiscard]] const char* decode_batch(std::string_view topic, std::string_view payload, std::vector<tick>& out,
                                         feed_notice& notice);

  std::string name_;
  bool native_;  // so that batches and recordings may come too
  std::string suffix_;
  symbol_table* symbols_;
  input_counts counts_;
  record_decoder records_;
  std::vector<char> padded_;
  tick_batch batch_;
  std::vector<symbol_id> batch_symbols_;
  std::map<std::string, batch_position, std::less<>> partitions_;
};

}  // namespace tickfit
