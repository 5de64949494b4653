#pragma once
#include "tickfit/window/sliding_sum.hpp"
#include "tickfit/window/step_moments.hpp"

#include <array>

namespace tickfit {

class state_archive;

/// Marks the samples at which the path bends by far more than it lately has: bad prints and jumps.
/// The scale is that of the moves alone, so that a price which mostly stands still is judged fairly.
class print_mask {
public:
  print_mask(std::size_t window, std::size_t coordinate);

  void advance(const sample_ring& ring) noexcept;
  void restart(const sample_ring& ring) noexcept;

  /// For each sample from `index` to the end of its block, how many steps lead up to it with no break
  /// and no marked bend.
  [[nodiscard]] const std::uint8_t* clean_runs(std::uint64_t index) const noexcept { return &runs_[index & mask_]; }

  void exchange_state(state_archive& archive);

private:
  [[nodiscard]] bool ordinary(double bend) noexcept;

  std::size_t coordinate_;
  std::size_t mask_;
  std::vector<std::uint8_t> runs_;
  std::uint64_t marked_ = 0;
  std::array<double, 9> first_bends_{};  // their median starts the scale
  std::size_t first_count_ = 0;
  double scale_ = 0;
};

/// Which differences of the samples Y a quadratic variation sums.
struct difference {
  std::size_t lag = 1;
  bool second_order = true;  ///< Y(k) - 2 Y(k - lag) + Y(k - 2 lag); else Y(k) - Y(k - lag)
  bool even_only = false;    ///< only for even k
  std::size_t skipped = 0;   ///< the earliest of the window that are left out

  [[nodiscard]] std::size_t span() const noexcept { return second_order ? 2 * lag : lag; }
};

struct variation {
  double count = 0;
  double moved = 0;  ///< the differences that are not zero
  double squares = 0;
  double fourths = 0;

  variation operator+(const variation& other) const noexcept {
    return {count + other.count, moved + other.moved, squares + other.squares, fourths + other.fourths};
  }
  [[nodiscard]] double mean_square() const noexcept { return squares / count; }
  /// How many times the variance of `mean_square` is that of normal differences; at least 1.
  [[nodiscard]] double tail_factor() const noexcept { return std::max(1.0, fourths / squares / mean_square() / 3); }
};

/// One quadratic variation over the window. With a mask, differences that span a marked bend are left out.
class variation_sum {
public:
  variation_sum(std::size_t window, std::size_t coordinate, const difference& kind)
      : coordinate_(coordinate), kind_(kind), sum_(window, kind.span() + kind.skipped) {}

  void advance(const sample_ring& ring, const print_mask* mask) noexcept;
  void clear() noexcept { sum_.clear(); }
  [[nodiscard]] variation total(const sample_ring& ring, const print_mask* mask) const noexcept;
  [[nodiscard]] const difference& kind() const noexcept { return kind_; }

  void exchange_state(state_archive& archive);

private:
  [[nodiscard]] variation terms(const sample_ring& ring, const print_mask* mask, std::uint64_t first,
                                std::size_t count) const noexcept;

  std::size_t coordinate_;
  difference kind_;
  sliding_sum<variation> sum_;
};

/// The moments of the window's samples. With a mask, those at a marked bend are left out.
class level_sum {
public:
  level_sum(std::size_t window, std::size_t coordinate) : coordinate_(coordinate), sum_(window, 0) {}

  void advance(const sample_ring& ring, const print_mask* mask) noexcept;
  void clear() noexcept { sum_.clear(); }
  [[nodiscard]] step_moments total(const sample_ring& ring, const print_mask* mask) const noexcept;

  void exchange_state(state_archive& archive);

private:
  [[nodiscard]] step_moments terms(const sample_ring& ring, const print_mask* mask, std::uint64_t first,
                                   std::size_t count) const noexcept;

  std::size_t coordinate_;
  sliding_sum<step_moments> sum_;
};

}  // namespace tickfit
