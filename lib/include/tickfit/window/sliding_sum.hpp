#pragma once
#include "tickfit/core/state_archive.hpp"
#include "tickfit/window/sample_ring.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace tickfit {

/// The window's total of floating-point terms, kept without ever subtracting, so that a spike leaves no
/// rounding error behind. Whole blocks are held as suffix sums before a pivot and one running sum after
/// it; the ragged ends are summed when read. Amortised O(1) a block and O(1) a read.
///
/// `Sum` has a zero `Sum{}` and an associative `+`. Term j is made of the samples [j - reach, j], with
/// `reach` short of the window by two blocks; `terms(first, count)` returns the sum of up to `block_size` of them.
template <class Sum> class sliding_sum {
public:
  sliding_sum(std::size_t window, std::size_t reach) : reach_(reach), blocks_(window / block_size + 2) {}

  /// Takes in the blocks completed since the last call. Call it whenever one is complete.
  template <class Terms> void advance(const sample_ring& ring, Terms terms) noexcept {
    const std::uint64_t complete = ring.head() / block_size;
    if (complete == end_) return;
    const std::uint64_t oldest = oldest_block(ring);
    for (std::uint64_t block = std::max(end_, oldest); block < complete; ++block) {
      slot(block) = terms(block * block_size, block_size);
      after_pivot_ = after_pivot_ + slot(block);
    }
    end_ = complete;
    if (pivot_ > oldest) return;
    for (std::uint64_t block = end_ - 1; block > oldest; --block) {
      slot(block - 1) = slot(block - 1) + slot(block);
    }
    pivot_ = end_;
    after_pivot_ = Sum{};
  }

  /// Empties it, for terms of another reach.
  void clear(std::size_t reach) noexcept {
    reach_ = reach;
    clear();
  }

  void clear() noexcept {
    pivot_ = end_ = 0;
    after_pivot_ = Sum{};
  }

  template <class Terms> [[nodiscard]] Sum total(const sample_ring& ring, Terms terms) const noexcept {
    const auto part = [&](std::uint64_t from, std::uint64_t to) { return from < to ? terms(from, to - from) : Sum{}; };
    const whole_blocks whole = held(ring);
    Sum sum = part(ring.first() + reach_, whole.first);
    if (whole.older != nullptr) sum = sum + *whole.older;
    return sum + *whole.newer + part(whole.end, ring.head());
  }

  /// The two sums that together have the window's whole blocks, and the terms [first, end) that lie in those.
  struct whole_blocks {
    const Sum* older;  ///< null if the other has them all
    const Sum* newer;
    std::uint64_t first;
    std::uint64_t end;
  };
  [[nodiscard]] whole_blocks held(const sample_ring& ring) const noexcept {
    const std::uint64_t oldest = oldest_block(ring);
    return {oldest < pivot_ ? &blocks_[oldest % blocks_.size()] : nullptr, &after_pivot_,
            std::min(oldest * block_size, ring.head()), std::min(std::max(oldest, end_) * block_size, ring.head())};
  }

  void exchange_state(state_archive& archive) {
    archive.fixed(std::span{blocks_});
    archive(reach_, after_pivot_, pivot_, end_);
  }

private:
  /// The first block whose terms are all in the window.
  [[nodiscard]] std::uint64_t oldest_block(const sample_ring& ring) const noexcept {
    return (ring.first() + reach_ + block_size - 1) / block_size;
  }

  Sum& slot(std::uint64_t block) noexcept { return blocks_[block % blocks_.size()]; }

  std::size_t reach_;
  std::vector<Sum> blocks_;
  Sum after_pivot_{};
  std::uint64_t pivot_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace tickfit
