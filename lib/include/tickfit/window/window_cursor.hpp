#pragma once
#include "tickfit/window/sample_ring.hpp"

#include <algorithm>
#include <cstdint>

namespace tickfit {

/// Tracks which terms an integer accumulator holds. Term j is made of the samples [j - reach, j], and
/// belongs to the window when all of those do. The accumulator supplies `apply(first, count, sign)`,
/// which adds (+1) or removes (-1) up to `block_size` terms; removing recomputes the same integers, so
/// the accumulator always equals a fresh one of the same terms.
class window_cursor {
public:
  /// Terms refilled in one block after a grid has moved: it bounds the pause on a long window.
  static constexpr std::uint64_t refill_budget = 16384;
  static constexpr std::uint64_t unlimited = UINT64_MAX;

  explicit window_cursor(std::size_t reach) noexcept : reach_(reach), begin_(reach), end_(reach) {}

  /// Catches up with the ring, which may be at most a block ahead.
  template <class Apply> void slide(const sample_ring& ring, Apply apply) noexcept {
    const std::uint64_t oldest = ring.first() + reach_;
    in_blocks(begin_, std::min(oldest, end_), -1, apply);
    in_blocks(std::max(oldest, end_), ring.head(), +1, apply);
    begin_ = std::max(begin_, oldest);
    end_ = std::max(ring.head(), oldest);
  }

  /// Notes that the accumulator has been emptied.
  void restart(const sample_ring& ring) noexcept { begin_ = end_ = std::max(ring.head(), ring.first() + reach_); }

  /// Adds up to `budget` of the window's older terms that are missing since a restart.
  template <class Apply> void refill(const sample_ring& ring, std::uint64_t budget, Apply apply) noexcept {
    const std::uint64_t from = begin_ - std::min(budget, begin_ - ring.first() - reach_);
    in_blocks(from, begin_, +1, apply);
    begin_ = from;
  }

  /// How many samples the held terms are made of: the whole window, except during a refill.
  [[nodiscard]] std::size_t samples(const sample_ring& ring) const noexcept { return ring.head() + reach_ - begin_; }

private:
  template <class Apply> static void in_blocks(std::uint64_t from, std::uint64_t to, int sign, Apply& apply) noexcept {
    for (; from < to; from += block_size) apply(from, std::min<std::uint64_t>(block_size, to - from), sign);
  }

  std::size_t reach_;
  std::uint64_t begin_;
  std::uint64_t end_;
};

/// Tells an estimator when a block has just been completed. Anything with memory changes only then, so
/// results do not depend on how often, in between, the estimator is advanced and solved.
class block_clock {
public:
  [[nodiscard]] bool completes_block(const sample_ring& ring) noexcept {
    const bool moved = seen_ != ring.head();
    reset(ring);
    return moved && seen_ % block_size == 0;
  }

  void reset(const sample_ring& ring) noexcept { seen_ = ring.head(); }

private:
  std::uint64_t seen_ = 0;
};

}  // namespace tickfit
