#include "engine/window_outline.hpp"

#include <functional>

namespace tickfit {
namespace {

/// Zero across a break, and past the newest sample.
double move_into(const sample_ring& ring, std::uint64_t index, std::size_t coordinate) noexcept {
  if (index >= ring.head() || *ring.runs(index) == 0) return 0;
  return *ring.values(index, coordinate) - *ring.values(index - 1, coordinate);
}

/// Of a long window, the median is that of an even share of its moves. Zero if nothing moves.
double median_move(const sample_ring& ring, std::uint64_t first, std::size_t coordinate) {
  constexpr std::uint64_t most_sorted = 8192;
  const std::uint64_t stride = (ring.head() - first) / most_sorted + 1;
  std::vector<double> sizes;
  std::uint64_t to_pass = 0;
  for (std::uint64_t index = first + 1; index < ring.head(); ++index) {
    const double size = std::abs(move_into(ring, index, coordinate));
    if (size == 0) continue;
    if (to_pass == 0) sizes.push_back(size);
    to_pass = (to_pass == 0 ? stride : to_pass) - 1;
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

}  // namespace

std::vector<std::uint64_t> outline_of(const sample_ring& ring, std::uint64_t first, std::size_t dimension,
                                      std::size_t most) {
  const std::uint64_t count = ring.head() - first;
  // Stretches begin at multiples of their length, so that the outline stays still while the window slides.
  const std::uint64_t length = 2 * dimension * ((count + most - 1) / most);
  std::vector<std::uint64_t> kept{first, ring.head() - 1};
  for (std::uint64_t start = first / length * length; start < ring.head(); start += length) {
    for (std::size_t c = 0; c < dimension; ++c) {
      std::uint64_t lowest = std::max(start, first);
      std::uint64_t highest = lowest;
      for (std::uint64_t index = lowest + 1; index < std::min(start + length, ring.head()); ++index) {
        const double value = *ring.values(index, c);
        if (value < *ring.values(lowest, c)) lowest = index;
        if (value > *ring.values(highest, c)) highest = index;
      }
      kept.insert(kept.end(), {lowest, highest});
    }
  }
  std::ranges::sort(kept);
  kept.erase(std::ranges::unique(kept).begin(), kept.end());
  return kept;
}

found_jumps find_jumps(const sample_ring& ring, std::uint64_t first, std::size_t dimension, std::size_t most) {
  constexpr double far_off = 8;
  found_jumps found;
  std::vector<sample_jump>& largest = found.largest;
  for (std::size_t c = 0; c < dimension; ++c) {
    const double usual = median_move(ring, first, c);
    for (std::uint64_t index = first + 1; index < ring.head(); ++index) {
      const double size = move_into(ring, index, c);
      if (std::abs(size) <= far_off * usual) continue;
      const bool undone = std::abs(size + move_into(ring, index + 1, c)) < std::abs(size) / 2;
      const sample_jump jump{index, c, size, std::abs(size) / usual, undone};
      const auto place = std::ranges::upper_bound(largest, jump.times_usual, std::greater{}, &sample_jump::times_usual);
      largest.insert(place, jump);
      if (largest.size() > most) largest.pop_back();
      ++found.count;
      index += std::uint64_t{undone};
    }
  }
  return found;
}

}  // namespace tickfit
