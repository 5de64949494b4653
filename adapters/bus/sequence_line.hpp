#pragma once
#include "tickfit/core/tick.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace tickfit {

/// What tells a numbered tick from another with the same number.
struct tick_print {
  /// The time of a tick that was stamped on receipt, which differs between its copies.
  static constexpr timestamp no_time = timestamp::min();

  std::uint64_t seq = 0;
  timestamp time;
  double price = 0;

  [[nodiscard]] bool timed() const noexcept { return time != no_time; }
  bool operator==(const tick_print&) const = default;
};

/// One numbering of a symbol's ticks: that of one venue, from one start. It remembers the latest ticks that have
/// passed and a few before them, and keeps those that wait behind a hole.
class sequence_line {
public:
  /// How a tick stands to the line, from the weakest claim to be part of it to the strongest.
  enum class relation : std::uint8_t {
    none,       ///< the line has another tick there, or had that number at another time
    ahead,      ///< it comes after a hole
    next_late,  ///< it has the next number, but an earlier time
    old,        ///< its number has gone by, and its time fits
    next,
    copy,
  };

  struct held_tick {
    tick value;
    tick_print print;
    timestamp since;  ///< on the wall clock
    std::size_t feed;
    bool doubtful;  ///< nothing shows yet that its sender follows this line
  };

  /// `remembered` is a power of two. Lines that begin later have a higher `birth`.
  sequence_line(const tick_print& first, std::size_t remembered, std::uint64_t birth)
      : last_(first), newest_(first.time), latest_(remembered, first), first_(first), birth_(birth) {}

  void pass(tick_print print, timestamp now) {
    last_ = print;
    newest_ = std::max(newest_, print.time);
    latest_[slot(print.seq)] = print;
    used_at = now;
    if (print.seq >= next_landmark_) [[unlikely]]
      add_landmark();
  }

  [[nodiscard]] bool is_next(std::uint64_t seq) const noexcept { return seq == last_.seq + 1; }
  [[nodiscard]] relation relate(const tick_print& print) const;
  /// The tick with this number, if it is held or remembered.
  [[nodiscard]] const tick_print* find(std::uint64_t seq) const;
  /// Whether the line could count from one tick to the other in the time between them, at a generous pace.
  [[nodiscard]] bool could_span(const tick_print& from, const tick_print& to) const noexcept;

  [[nodiscard]] const tick_print& first() const noexcept { return first_; }
  [[nodiscard]] const tick_print& last() const noexcept { return last_; }
  [[nodiscard]] std::uint64_t birth() const noexcept { return birth_; }

  std::map<std::uint64_t, held_tick> held;
  timestamp used_at;     ///< on the wall clock
  bool alone = true;     ///< its symbol has no other line
  bool copied = false;   ///< one of its ticks has come twice
  bool guessed = false;  ///< it may yet prove to be a stretch of another line

private:
  [[nodiscard]] std::size_t slot(std::uint64_t seq) const noexcept { return seq & (latest_.size() - 1); }
  /// No tick of the line with this number, which has gone by, is later than this.
  [[nodiscard]] timestamp time_limit(std::uint64_t seq) const noexcept;

  /// Whether the line had passed this time well before it came to this number.
  [[nodiscard]] bool is_too_early(const tick_print& print) const noexcept;
  void add_landmark();

  std::uint64_t next_landmark_ = 0;
  tick_print last_;
  timestamp newest_;
  std::vector<tick_print> latest_;  // ring
  tick_print first_;
  std::vector<tick_print> landmarks_;  // each twice as far from the first tick as the one before
  std::uint64_t birth_;
};

}  // namespace tickfit
