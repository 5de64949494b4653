#pragma once
#include "tickfit/window/frame.hpp"
#include "tickfit/window/window_cursor.hpp"

#include <array>
#include <cstdint>
#include <span>

namespace tickfit {

/// The increments x[t+L] - x[t] of the window at one lag L, binned in rows by the earlier sample
/// x[t-K], K = max(1, L/4). That sample is an instrument: it shares no quote noise with the increment,
/// so bounce and small bad prints cannot fake reversion. Wild pairs are left out, never clamped.
class lag_table {
public:
  static constexpr std::size_t rows = 16;
  static constexpr std::size_t columns = 32;
  static constexpr double middle_column = (columns - 1) / 2.0;
  /// A pair weighs this much in the cells: the most that `max_window` pairs leave room for.
  static constexpr int pair_weight = 128;

  /// Column by column, so that a solver can take the rows as vector lanes.
  using cell_array = std::array<std::int32_t, columns * rows>;

  explicit lag_table(std::size_t lag) noexcept : lag_(lag), cursor_(reach()) {}

  void slide(const sample_ring& ring) noexcept;
  void refill(const sample_ring& ring, std::uint64_t budget) noexcept;

  /// Empties the table and frames it for the present window; `refill` then fills it.
  void reframe(const sample_ring& ring, const frame& levels) noexcept;
  [[nodiscard]] bool stale() const noexcept { return watch_.stale(); }

  [[nodiscard]] std::size_t lag() const noexcept { return lag_; }
  [[nodiscard]] std::size_t instrument_lag() const noexcept { return std::max<std::size_t>(1, lag_ / 4); }
  [[nodiscard]] const frame& levels() const noexcept { return levels_; }
  [[nodiscard]] const frame& increments() const noexcept { return increments_; }
  /// 0 if the frame has no scale, which makes the lag unusable.
  [[nodiscard]] double column_width() const noexcept { return levels_.scale > 0 ? increments_.scale / 2 : 0; }

  [[nodiscard]] const cell_array& cells() const noexcept { return cells_; }
  /// The mean of x[t] over the row's `pairs` pairs, in column widths from the centre of the levels.
  [[nodiscard]] double row_mean(std::size_t row, double pairs) const noexcept;
  /// The share of all pairs, wild ones too, whose increment is zero.
  [[nodiscard]] double zero_share() const noexcept;
  [[nodiscard]] std::size_t samples(const sample_ring& ring) const noexcept { return cursor_.samples(ring); }

private:
  [[nodiscard]] std::size_t reach() const noexcept { return lag_ + instrument_lag(); }
  void bin(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept;

  std::size_t lag_;
  frame levels_;
  frame increments_;
  double noise_ = 0;  // increments this small are rounding error
  frame_watch watch_;
  window_cursor cursor_;
  int zeros_ = 0;
  std::array<std::int64_t, rows> level_sums_{};
  cell_array cells_{};
};

}  // namespace tickfit
