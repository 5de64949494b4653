#pragma once
#include "adapters/bus/feed_decoder.hpp"

#include <map>
#include <utility>

namespace tickfit {

/// How far a daemon's feeds had come when it journalled a block of ticks. The next daemon tells from this whether it
/// has missed any.
struct feed_places {
  static constexpr std::size_t most_noted = 16;  ///< symbols, and partitions

  struct batch_run {
    std::uint64_t run = 0;
    std::uint64_t next_seq = 0;
  };

  timestamp wall;                                                    ///< by the daemon's clock
  timestamp newest;                                                  ///< the time of the last tick
  duration longest_pause{};                                          ///< between the times of recent messages
  std::map<std::string, std::uint64_t, std::less<>> last_seqs = {};  ///< of some of the block's symbols
  std::map<std::string, batch_run, std::less<>> batches = {};        ///< of some partitions
};

[[nodiscard]] std::string pack_feed_places(const feed_places& places);
/// Empty if the bytes are none, as in a journal of an earlier format.
[[nodiscard]] std::optional<feed_places> unpack_feed_places(std::string_view bytes);

/// Follows the pauses of the feeds, and after a restart looks for signs that ticks were missed: a sequence number that
/// has leapt, or failing any number a pause twice as long as the longest before it.
class restart_seam {
public:
  struct loss {
    std::uint64_t ticks = 0;  ///< as far as numbers show them
  };

  /// For a daemon that has journalled ticks before. With no places it must take it that some were missed.
  void expect(std::optional<feed_places> before);

  /// Takes a message and its ticks, before any merger. Returns whether it shows a loss, and then sets `found`.
  [[nodiscard]] bool see(const feed_message& message, std::span<const tick> ticks, const symbol_table& symbols,
                         loss& found) {
    if (ticks.empty() || !ticks.back().has_price() || !in_range(ticks.back().time)) return false;
    bool shows_loss = false;
    if (is_open_) [[unlikely]] {
      const std::optional<loss> shown = compare(message, ticks, symbols);
      shows_loss = shown.has_value();
      found = shown.value_or(found);
    }
    note_time(ticks.back().time);
    return shows_loss;
  }

  /// Without their numbers. Empty if no tick has come since the last call.
  [[nodiscard]] std::optional<feed_places> take_places(timestamp wall) {
    if (!std::exchange(has_news_, false)) return std::nullopt;
    return feed_places{wall, newest_, std::max(pause_, earlier_pause_)};
  }

private:
  [[nodiscard]] std::optional<loss> compare(const feed_message& message, std::span<const tick> ticks,
                                            const symbol_table& symbols);
  /// How many ticks the message's numbers show to be missing; empty if they say nothing.
  [[nodiscard]] std::optional<std::uint64_t> missing_before(const feed_message& message, std::span<const tick> ticks,
                                                            const symbol_table& symbols);
  void note_time(timestamp time) noexcept;

  bool is_open_ = false;
  bool has_news_ = false;
  std::uint32_t compared_ = 0;  // messages
  std::optional<feed_places> before_;
  timestamp newest_ = timestamp::min();
  duration pause_{};  // the longest in this stretch of messages, and in the one before
  duration earlier_pause_{};
  std::uint32_t pauses_ = 0;
};

}  // namespace tickfit
