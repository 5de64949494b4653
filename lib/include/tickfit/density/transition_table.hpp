#pragma once
#include "tickfit/density/binned_grid.hpp"
#include "tickfit/window/window_cursor.hpp"

#include <array>
#include <span>

namespace tickfit {

/// The window's pairs (level, next step), binned. Steps are divided by recent volatility, because it
/// clusters, and zero steps are counted apart, because on tick data they would collapse the step axis.
class transition_table {
public:
  static constexpr std::size_t nodes = 64;
  /// A step's scale is the mean size of this many steps before it, shrunk towards the window's.
  static constexpr std::size_t scale_steps = 32;
  static constexpr std::size_t reach = scale_steps + 1;
  /// Unscaled steps are summed as integers: this many to a typical move, clamped at 16 moves.
  static constexpr int quanta_per_move = 256;
  /// Fourth powers are taken of quanta divided by this, to keep them in range.
  static constexpr int coarse_quantum = 32;

  using grid_type = binned_grid<2, nodes>;

  /// Sums over the unscaled steps q from one level node, weighted as that node's share of each pair.
  struct step_sums {
    std::int64_t weight = 0;
    std::int64_t first = 0;
    std::int64_t second = 0;
    std::int64_t fourth = 0;
    bool operator==(const step_sums&) const = default;
  };

  transition_table(std::size_t window, bool scaled) noexcept : scaled_(scaled), grid_(window) {}

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;

  /// What the step into sample `index` is divided by; `index` may be the next sample.
  [[nodiscard]] double scale(const sample_ring& ring, std::uint64_t index) const noexcept;

  /// Axis 0 is the level before the step; axis 1 is the scaled step.
  [[nodiscard]] const grid_type& grid() const noexcept { return grid_; }
  /// These two are weighted in `grid().node_positions()` to a pair.
  [[nodiscard]] const std::array<std::int32_t, nodes>& zero_steps() const noexcept { return zero_steps_; }
  [[nodiscard]] const std::array<step_sums, nodes>& sums() const noexcept { return sums_; }

  [[nodiscard]] double quantum() const noexcept { return typical_move_ / quanta_per_move; }
  /// 0 while the window has hardly any moves.
  [[nodiscard]] double price_step() const noexcept { return price_step_; }
  [[nodiscard]] std::size_t samples(const sample_ring& ring) const noexcept { return cursor_.samples(ring); }

private:
  /// The steps into a block of samples, after the `scale_steps` before them.
  struct step_block {
    std::array<std::int32_t, scale_steps + block_size> quanta;
    std::array<std::int32_t, scale_steps + block_size> sizes;  // what each adds to a scale
  };

  void measure(const sample_ring& ring, std::uint64_t first, std::size_t count, step_block& steps) const noexcept;
  [[nodiscard]] double scale_of(std::int32_t size_sum) const noexcept;
  void bin(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept;
  void survey(const sample_ring& ring, bool always_move) noexcept;
  void refill(const sample_ring& ring, std::uint64_t budget) noexcept;

  bool scaled_;
  double typical_move_ = 1;
  double price_step_ = 0;
  grid_type grid_;
  std::array<std::int32_t, nodes> zero_steps_{};
  std::array<step_sums, nodes> sums_{};
  window_cursor cursor_{reach};
  block_clock clock_;
  std::uint64_t surveyed_ = 0;
};

}  // namespace tickfit
