#pragma once
#include "tickfit/window/sample_ring.hpp"

#include <optional>

namespace tickfit {

/// Picks out the samples of a ring that are events: those in which every leg had a tick, less the bad prints. A bad
/// print, or a run of them, leaps away and leaps back within `longest_run` steps. So the filter waits that long after a
/// leap, and what it gives depends on the ring's head alone. O(1) a sample.
class print_filter {
public:
  static constexpr std::size_t longest_run = block_size;

  struct event {
    std::uint64_t index = 0;
    double value = 0;
    bool after_break = false;
    bool after_night = false;
    /// How far the price moved to it, if that is far beyond the moves both before and after; else 0.
    double leap = 0;
  };

  /// Starts afresh at the first sample of the window.
  void restart(const sample_ring& ring) noexcept;
  /// Empty if the ring has no more, or what follows a leap has yet to show what that was.
  [[nodiscard]] std::optional<event> next(const sample_ring& ring) noexcept {
    for (; next_ < ring.head(); ++next_) {
      const sample_marks marks = ring.marks(next_);
      pending_.after_break |= marks.after_break;
      pending_.after_night |= marks.after_night;
      if (started_ && !is_fresh(marks, next_)) continue;
      const double move = std::abs(*ring.values(next_) - last_);
      if (move <= limit() || !started_) [[likely]]
        return accept(ring, started_ ? move : 0);
      const ruling found = judge(ring);
      if (found == ruling::wait) break;
      if (found == ruling::accept) return accept(ring, std::min(move, limit()));
    }
    return std::nullopt;
  }

  /// The size of the leap that it is waiting on; 0 if there is none.
  [[nodiscard]] double doubtful_leap(const sample_ring& ring) const noexcept {
    return next_ < ring.head() && usual_move_ > 0 ? std::abs(*ring.values(next_) - last_) : 0;
  }
  /// The sample after the last run of three or more bad ones; 0 if there has been none.
  [[nodiscard]] std::uint64_t end_of_last_run() const noexcept { return run_end_; }
  /// The same, for any bad print.
  [[nodiscard]] std::uint64_t end_of_last_print() const noexcept { return print_end_; }
  [[nodiscard]] double usual_move() const noexcept { return usual_move_; }

private:
  enum class ruling : std::uint8_t { accept, skip, wait };

  /// Legs that never tick together would give no events, so after a long wait one leg's tick is enough.
  [[nodiscard]] bool is_fresh(const sample_marks& marks, std::uint64_t index) const noexcept {
    constexpr std::uint64_t longest_wait = 512;
    constexpr std::uint64_t spacing = 32;
    if (marks.carried || !marks.partial) return !marks.carried;
    return index >= last_joint_index_ + longest_wait && index >= last_index_ + spacing;
  }
  [[nodiscard]] double limit() const noexcept {
    constexpr double usual_moves = 6;
    return usual_moves * usual_move_;
  }

  event accept(const sample_ring& ring, double move) noexcept {
    constexpr double moves_remembered = 64;
    usual_move_ += move > 0 ? (move - usual_move_) / moves_remembered : 0;
    event made = pending_;
    made.index = next_;
    made.value = *ring.values(next_);
    pending_ = {};
    started_ = true;
    last_ = made.value;
    last_index_ = next_;
    if (!ring.marks(next_).partial) last_joint_index_ = next_;
    ++next_;
    return made;
  }

  /// For a move beyond the limit. If it skips, `next_` is the last bad sample.
  ruling judge(const sample_ring& ring) noexcept;
  [[nodiscard]] double median_move_ahead(const sample_ring& ring) const noexcept;

  std::uint64_t next_ = 0;
  std::uint64_t last_index_ = 0;
  std::uint64_t last_joint_index_ = 0;  // at which every leg ticked
  double last_ = 0;
  double usual_move_ = 0;  // the mean size of the recent moves that were not zero
  event pending_;
  bool started_ = false;
  std::uint64_t run_end_ = 0;
  std::uint64_t print_end_ = 0;
};

}  // namespace tickfit
