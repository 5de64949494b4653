#pragma once
#include "adapters/bus/sequence_line.hpp"
#include "adapters/input/input_counts.hpp"

#include <list>
#include <set>

namespace tickfit {

/// Follows the sequence numbers of each symbol across all feeds, so that a tick passes once and in order, and a gap
/// is marked only where no path brought the ticks. A symbol has a line for each venue and each restart; a tick belongs
/// to the line that its number, time and price fit best. `now` is always the wall clock.
class tick_merger {
public:
  /// `bound` says of each feed whether several publishers may share it. `counts` must outlive the merger.
  tick_merger(std::vector<bool> bound, input_counts& counts);

  /// Appends to `out` the tick, unless it is a copy or must wait, and those that waited for it.
  void take(std::size_t feed, const tick& one, const tick_print& print, timestamp now, std::vector<tick>& out) {
    if (passes_plainly(feed, one.symbol, print, now)) [[likely]] {
      out.push_back(one);
    } else {
      place({one, print, now, feed, false}, out);
    }
  }

  /// If the tick is simply the next of its symbol, notes that it has passed.
  [[nodiscard]] bool passes_plainly(std::size_t feed, symbol_id symbol, const tick_print& print, timestamp now) {
    if (symbol >= cursors_[feed].size()) return false;
    cursor& from = cursors_[feed][symbol];
    sequence_line* const line = from.line;
    if (line == nullptr || !line->is_next(print.seq) || !line->held.empty()) return false;
    if (!line->alone && (several_paths_ || from.mixed)) return false;
    line->pass(print, now);
    from.move_to(*line, print.seq, true);
    return true;
  }

  /// Appends a split, which has no number, unless another path has just given it.
  void take_split(const tick& split, timestamp now, std::vector<tick>& out);

  /// Appends the ticks that have waited long enough.
  void release(timestamp now, std::vector<tick>& out);
  /// The symbol must have no ticks waiting.
  void forget(symbol_id symbol);
  /// Of the last tick that passed, if the symbol has just one numbering.
  [[nodiscard]] std::optional<std::uint64_t> last_seq(symbol_id symbol) const noexcept {
    if (symbol >= symbols_.size() || symbols_[symbol].lines.size() != 1) return std::nullopt;
    return symbols_[symbol].lines.front().last().seq;
  }
  [[nodiscard]] bool has_several_paths() const noexcept { return several_paths_; }

private:
  using relation = sequence_line::relation;
  using arrival = sequence_line::held_tick;

  /// Where one feed is in one symbol's ticks.
  struct cursor {
    void move_to(sequence_line& to, std::uint64_t number, bool has_passed) noexcept {
      proven = has_passed || (proven && line == &to);
      line = &to;
      seq = number;
      passed = has_passed;
    }

    sequence_line* line = nullptr;
    std::uint64_t seq = 0;
    bool passed = false;  // its last tick did
    bool proven = false;  // it has given the line's next tick, or a copy
    bool mixed = false;   // it carries several publishers, so its own order says nothing
  };

  struct symbol_state {
    std::list<sequence_line> lines;
    tick last_split;
    timestamp split_at;
  };

  struct choice {
    sequence_line* line = nullptr;
    relation fit = relation::none;
  };

  void place(arrival next, std::vector<tick>& out);
  [[nodiscard]] choice follow_own_line(const cursor& from, const arrival& next);
  [[nodiscard]] choice search_lines(const cursor& from, const arrival& next);
  void skip_copy(cursor& from, const choice& chosen, const arrival& next);
  void hold(cursor& from, sequence_line& line, arrival next, std::vector<tick>& out);
  void begin_line(cursor& from, arrival next, std::vector<tick>& out);
  sequence_line& add_line(const arrival& first, std::vector<tick>& out);
  /// Passes the held ticks that no hole keeps back.
  void pass_successors(sequence_line& line, std::vector<tick>& out);
  /// Gives up waiting for the ticks before the first that is held.
  void skip_hole(sequence_line& line, std::vector<tick>& out);
  /// Moves the ticks that the sender of the first held one gave to a line of their own.
  void part_held(sequence_line& line, std::vector<tick>& out);
  void flush(sequence_line& line, std::vector<tick>& out);
  void mark_gap(tick& after, std::uint64_t missing) noexcept;

  std::vector<bool> bound_;
  bool several_paths_;
  input_counts* counts_;
  std::vector<std::vector<cursor>> cursors_;  // by feed, then symbol
  std::vector<symbol_state> symbols_;
  std::set<symbol_id> holding_;  // may have more than those that still do
  std::size_t held_ = 0;
  std::uint64_t births_ = 0;
};

}  // namespace tickfit
