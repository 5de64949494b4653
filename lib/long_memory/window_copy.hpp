#pragma once
#include "tickfit/window/sample_ring.hpp"

#include <cstring>

namespace tickfit {

/// A window laid out in one piece, oldest first, with its breaks. Allocates only on construction.
class window_copy {
public:
  explicit window_copy(std::size_t window) : values_(window), runs_(window) {}

  void load(const sample_ring& ring) noexcept;
  /// Replaces each two neighbours by their sum; one left over before a break is dropped.
  void sum_neighbours() noexcept;

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::span<const double> values() const noexcept { return {values_.data(), size_}; }

  /// Whether the value `lag` after `index` exists, with no break between; `lag` is at most `longest_run`.
  [[nodiscard]] bool pairs(std::size_t index, std::size_t lag) const noexcept {
    return index + lag < size_ && runs_[index + lag] >= lag;
  }

  /// Calls `visit(first, count)` for each stretch between breaks.
  template <class Visit> void for_each_stretch(Visit visit) const noexcept {
    for (std::size_t first = 0, end = 0; first < size_; first = end) {
      const void* const next = std::memchr(runs_.data() + first + 1, 0, size_ - first - 1);
      end = next == nullptr ? size_ : static_cast<std::size_t>(static_cast<const std::uint8_t*>(next) - runs_.data());
      visit(first, end - first);
    }
  }

private:
  static constexpr std::uint16_t longest_run = UINT8_MAX;

  std::vector<double> values_;
  std::vector<std::uint8_t> runs_;  // steps since the last break
  std::size_t size_ = 0;
};

}  // namespace tickfit
