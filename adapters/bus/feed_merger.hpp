#pragma once
#include "adapters/bus/batch_merger.hpp"
#include "adapters/bus/feed_decoder.hpp"
#include "adapters/bus/tick_merger.hpp"

namespace tickfit {

/// Makes one stream of a daemon's feeds, in which what came by several paths stands once. `now` is the wall clock.
class feed_merger {
public:
  /// `bound` says of each feed whether several publishers may share it.
  explicit feed_merger(const std::vector<bool>& bound);
  feed_merger(const feed_merger&) = delete;
  feed_merger& operator=(const feed_merger&) = delete;

  /// Replaces the `ticks` of one message with those that pass now. True if ticks of unknown symbols were lost
  /// before them.
  [[nodiscard]] bool take(std::size_t feed, const feed_message& message, timestamp now, std::vector<tick>& ticks) {
    if (message.numbers.size() == 1 && ticks.size() == 1 && ticks[0].has_price() && gaps_owed_.empty() &&
        ticks_.passes_plainly(feed, ticks[0].symbol, print_of(ticks[0], message.numbers[0]), now)) [[likely]]
      return false;
    if (message.batch != nullptr) return batches_.take(feed, *message.batch, now, ticks);
    take_each(feed, message, now, ticks);
    return false;
  }

  /// Replaces `ticks` with some that have waited long enough, and says as `take` does whether a gap comes first.
  /// Empty once there are no more. At `latest_time`, all have waited long enough.
  [[nodiscard]] std::optional<bool> release(timestamp now, std::vector<tick>& ticks);

  /// For a daemon that has journalled ticks before, at these places if it knows them.
  void expect(std::optional<feed_places> before) { seam_.expect(std::move(before)); }
  /// How far the feeds have come, for a block of these symbols. Empty if no tick has come since the last call.
  [[nodiscard]] std::optional<feed_places> take_places(std::span<const symbol_id> symbols,
                                                       std::span<const std::string> names, timestamp now);
  /// Whether a message, before `take`, shows that ticks were lost while no daemon ran.
  [[nodiscard]] bool shows_missed_ticks(const feed_message& message, std::span<const tick> ticks,
                                        const symbol_table& symbols) {
    restart_seam::loss found;
    if (!seam_.see(message, ticks, symbols, found)) [[likely]]
      return false;
    counts_.gaps += std::uint64_t{found.ticks > 0};
    counts_.missing += found.ticks;
    return true;
  }

  /// Call it only when no ticks wait.
  void forget(symbol_id symbol) {
    ticks_.forget(symbol);
    gaps_owed_.erase(symbol);
  }
  [[nodiscard]] const input_counts& counts() const noexcept { return counts_; }

private:
  [[nodiscard]] static tick_print print_of(const tick& one, const record_decoder::numbered_tick& number) noexcept {
    return {number.seq, number.timed ? one.time : tick_print::no_time, one.price};
  }

  void take_each(std::size_t feed, const feed_message& message, timestamp now, std::vector<tick>& ticks);
  /// Takes out the ticks that only carried a number. A gap before one goes to its symbol's next price.
  void drop_bare_numbers(std::vector<tick>& ticks);

  input_counts counts_;
  tick_merger ticks_;
  batch_merger batches_;
  restart_seam seam_;
  std::vector<tick> arrived_;
  std::set<symbol_id> gaps_owed_;
};

}  // namespace tickfit
