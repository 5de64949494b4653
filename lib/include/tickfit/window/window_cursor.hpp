#pragma once
#include "tickfit/window/sample_ring.hpp"

#include <algorithm>
#include <cstdint>

namespace tickfit {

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

/// Keeps a table of integers in step with the window, on a grid that follows the data. Term j is made of the
/// samples [j - reach, j], and belongs to the window when all of those do. The table supplies
/// `bin(first, count, sign)`, which adds (+1) or removes (-1) up to `block_size` terms. Removing recomputes the same
/// integers, so the table always equals a fresh one of the same terms.
class window_cursor {
public:
  /// Terms refilled in one block after a grid has moved: it bounds the pause on a long window.
  static constexpr std::uint64_t refill_budget = 16384;

  explicit window_cursor(std::size_t reach) noexcept : reach_(reach), begin_(reach), end_(reach) {}

  /// Catches up with the ring, which may be at most a block ahead. When a block is complete it calls `place_grid()`,
  /// which returns true if it has moved the grid and emptied the table. The table is then refilled, newest terms
  /// first, over this block and the next ones. Returns whether the grid moved.
  template <class Bin, class PlaceGrid> bool advance(const sample_ring& ring, Bin bin, PlaceGrid place_grid) noexcept {
    slide(ring, bin);
    if (!clock_.completes_block(ring)) return false;
    const bool moved = place_grid();
    if (moved) restart(ring);
    refill(ring, refill_budget, bin);
    return moved;
  }

  /// Only catches up. That is all of `advance` within a block.
  template <class Bin> void slide(const sample_ring& ring, Bin bin) noexcept {
    const std::uint64_t oldest = ring.first() + reach_;
    in_blocks(begin_, std::min(oldest, end_), -1, bin);
    in_blocks(std::max(oldest, end_), ring.head(), +1, bin);
    begin_ = std::max(begin_, oldest);
    end_ = std::max(ring.head(), oldest);
  }

  /// Fills an emptied table with the whole window.
  template <class Bin> void rebuild(const sample_ring& ring, Bin bin) noexcept {
    clock_.reset(ring);
    restart(ring);
    refill(ring, ring.size(), bin);
  }

  /// How many samples the held terms are made of: the whole window, except during a refill.
  [[nodiscard]] std::size_t samples(const sample_ring& ring) const noexcept { return ring.head() + reach_ - begin_; }

private:
  void restart(const sample_ring& ring) noexcept { begin_ = end_ = std::max(ring.head(), ring.first() + reach_); }

  template <class Bin> void refill(const sample_ring& ring, std::uint64_t budget, Bin& bin) noexcept {
    const std::uint64_t from = begin_ - std::min(budget, begin_ - ring.first() - reach_);
    in_blocks(from, begin_, +1, bin);
    begin_ = from;
  }

  template <class Bin> static void in_blocks(std::uint64_t from, std::uint64_t to, int sign, Bin& bin) noexcept {
    for (; from < to; from += block_size) bin(from, std::min<std::uint64_t>(block_size, to - from), sign);
  }

  std::size_t reach_;
  std::uint64_t begin_;  // the table holds the terms [begin_, end_)
  std::uint64_t end_;
  block_clock clock_;
};

}  // namespace tickfit
