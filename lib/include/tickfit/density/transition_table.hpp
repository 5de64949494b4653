#pragma once
#include "tickfit/density/binned_grid.hpp"
#include "tickfit/volatility/step_scales.hpp"
#include "tickfit/window/window_cursor.hpp"

#include <array>
#include <span>

namespace tickfit {

class state_archive;

/// The window's pairs (level, next step), binned. Steps are divided by their forecast volatility, and
/// zero steps are counted apart, because on tick data they would collapse the step axis.
class transition_table {
public:
  static constexpr std::size_t nodes = 64;
  static constexpr std::size_t reach = 2;
  /// Unscaled steps are summed as integers: this many to a typical move, clamped at 16 moves.
  static constexpr int quanta_per_move = 256;
  /// Fourth powers are taken of quanta divided by this, to keep them in range.
  static constexpr int coarse_quantum = 64;

  using grid_type = binned_grid<2, nodes>;

  /// Sums of powers of the unscaled steps from one level node, weighted as that node's share of each pair.
  using step_sums = std::array<std::int64_t, 4>;
  enum power : std::uint8_t { zeroth, first_power, second_power, fourth_power };

  /// For averaged samples a step is paired with the level one step earlier still, with which it shares
  /// no part of the hidden path (Nicolau 2007).
  /// If it is `scaled` and has no `shared` scales, it forecasts its own.
  transition_table(const window_options& window, bool scaled, const step_scales* shared);

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;

  /// What the step into sample `index` is divided by.
  [[nodiscard]] double scale(std::uint64_t index) const noexcept {
    return scales() != nullptr ? scales()->at(index) : typical_move_;
  }
  [[nodiscard]] step_scales::outlook next() const noexcept;

  /// Axis 0 is the level before the step; axis 1 is the scaled step.
  [[nodiscard]] const grid_type& grid() const noexcept { return grid_; }
  /// These two are weighted in `grid().node_positions()` to a pair.
  [[nodiscard]] std::int32_t moves_from(std::size_t level_node) const noexcept;
  [[nodiscard]] const std::array<step_sums, nodes>& sums() const noexcept { return sums_; }

  /// The pairs whose step is not zero.
  [[nodiscard]] int moves() const noexcept { return moves_; }
  /// How many samples before a step's end its level is.
  [[nodiscard]] std::size_t level_lag() const noexcept { return level_lag_; }
  [[nodiscard]] double quantum() const noexcept { return typical_move_ / quanta_per_move; }
  /// 0 while the window has hardly any moves.
  [[nodiscard]] double price_step() const noexcept { return price_step_; }
  [[nodiscard]] std::size_t samples(const sample_ring& ring) const noexcept { return cursor_.samples(ring); }

  void exchange_state(state_archive& archive);

private:
  [[nodiscard]] const step_scales* scales() const noexcept { return own_scales_ ? &*own_scales_ : shared_scales_; }
  void bin(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept;
  void add_powers(const grid_type::position* rows, const std::int32_t* quanta, const std::int32_t* signs,
                  std::size_t count) noexcept;
  /// Returns whether it moved the grid, which empties the table.
  bool place_grid(const sample_ring& ring, bool always_move) noexcept;

  const step_scales* shared_scales_;
  std::optional<ring_scales> own_scales_;
  std::uint16_t level_lag_;
  double typical_move_ = 1;
  double price_step_ = 0;
  int moves_ = 0;
  grid_type grid_;
  std::array<step_sums, nodes> sums_{};
  window_cursor cursor_{reach};
  std::uint64_t reviewed_ = 0;
  std::uint64_t steps_reviewed_ = 0;
};

}  // namespace tickfit
