#pragma once
#include "tickfit/window/sample_ring.hpp"

/// What a chart must not miss among a ring's samples from `first` on, in its first `dimension` coordinates.
namespace tickfit {

/// About `most` indexes, in order: the first, the newest, and each coordinate's lowest and highest in equal stretches.
[[nodiscard]] std::vector<std::uint64_t> outline_of(const sample_ring& ring, std::uint64_t first, std::size_t dimension,
                                                    std::size_t most);

struct sample_jump {
  std::uint64_t index;  ///< of the sample after the move
  std::size_t coordinate;
  double size;
  double times_usual;
  bool undone;
};

struct found_jumps {
  std::vector<sample_jump> largest;  ///< largest first
  std::size_t count = 0;
};

/// Moves of over eight times the median of those that are not zero. The way back from a spike is not one of its own.
[[nodiscard]] found_jumps find_jumps(const sample_ring& ring, std::uint64_t first, std::size_t dimension,
                                     std::size_t most);

}  // namespace tickfit
