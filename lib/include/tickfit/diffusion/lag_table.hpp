#pragma once
#include "tickfit/diffusion/lags.hpp"
#include "tickfit/window/robust_scale.hpp"
#include "tickfit/window/window_cursor.hpp"

#include <array>
#include <cstdint>
#include <span>

namespace tickfit {

/// The increments x[t+L] - x[t] of the window at one lag L, binned in rows by the earlier sample
/// x[t-K], K = max(1, L/4). That sample is an instrument: it shares no quote noise with the increment,
/// so bounce and small bad prints cannot fake reversion. Wild pairs are left out, never clamped.
///
/// The grid always follows the window, but most lags are seldom read. So the cells lie dormant while nobody reads them,
/// and are binned afresh at the next read, which gives the same integers.
class lag_table {
public:
  static constexpr std::size_t rows = 16;
  static constexpr std::size_t columns = 32;
  static constexpr double middle_column = (columns - 1) / 2.0;
  /// A pair weighs this much in the cells: the most that `max_window` pairs leave room for.
  static constexpr int pair_weight = 128;

  /// Column by column, so that a solver can take the rows as one SIMD vector.
  using cell_array = std::array<std::int32_t, columns * rows>;

  explicit lag_table(std::size_t lag) noexcept : lag_(lag), watch_cursor_(reach()), binned_{window_cursor{reach()}} {}

  /// What may be moved at the end of a block.
  enum class placement : std::uint8_t {
    nothing,
    stale_columns,
    rows,  ///< and stale columns
    all,
  };

  /// Only for the end of a block. A grid that moves puts its rows around `levels`. Returns whether it moved.
  bool advance(const sample_ring& ring, const robust_scale& levels, placement policy) noexcept;
  void rebuild(const sample_ring& ring, const robust_scale& levels) noexcept;

  [[nodiscard]] std::size_t lag() const noexcept { return lag_; }
  [[nodiscard]] const robust_scale& levels() const noexcept { return levels_; }
  [[nodiscard]] const robust_scale& increments() const noexcept { return increments_; }
  /// 0 if the levels or the increments have no scale, which makes the lag unusable.
  [[nodiscard]] double column_width() const noexcept { return levels_.scale > 0 ? increments_.scale / 2 : 0; }

  /// Due before any of the calls below.
  void catch_up(const sample_ring& ring) const noexcept;
  [[nodiscard]] const cell_array& cells() const noexcept { return binned_.cells; }
  /// The mean of x[t] over the row's `pairs` pairs, in column widths from the centre of the levels.
  [[nodiscard]] double row_mean(std::size_t row, double pairs) const noexcept;
  /// The share of all pairs, wild ones too, whose increment is zero.
  [[nodiscard]] double zero_share() const noexcept;
  [[nodiscard]] std::size_t samples(const sample_ring& ring) const noexcept { return binned_.cursor.samples(ring); }

private:
  struct binned_pairs {
    void clear() noexcept;

    window_cursor cursor;
    std::uint64_t read_at = 0;
    bool is_dormant = false;
    int pairs = 0;
    int zeros = 0;
    std::array<std::int64_t, rows> level_sums{};
    cell_array cells{};
  };
  struct increment_block;

  [[nodiscard]] std::size_t reach() const noexcept { return lag_ + instrument_lag(lag_); }
  void place_columns(const sample_ring& ring) noexcept;
  void watch(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept;
  [[nodiscard]] auto binning(const sample_ring& ring) const noexcept;
  void bin(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) const noexcept;

  std::size_t lag_;
  robust_scale levels_;
  robust_scale increments_;
  double noise_ = 0;  // increments this small are rounding error
  scale_watch watch_;
  window_cursor watch_cursor_;
  mutable binned_pairs binned_;
};

}  // namespace tickfit
