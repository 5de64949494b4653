#pragma once
#include "tickfit/window/sample_ring.hpp"

#include <cstdint>
#include <span>

namespace tickfit {

/// A robust scale is made from at most this many samples, spread over the window.
inline constexpr std::size_t max_scale_picks = 1024;

// Neither tolerance is a simple fraction, which prices on a lattice could tie with.
/// A grid or gate is placed anew when the window's scale is off by this factor.
inline constexpr double scale_tolerance = 1.19;
/// The unit in which steps are summed as integers is renewed when the typical move is off by this factor.
inline constexpr double unit_tolerance = 1.2501;

/// A robust centre and scale, frozen between rebuilds of a table.
struct robust_scale {
  double centre = 0;  ///< the median
  double scale = 0;   ///< the 80% quantile of the distance from it, as a normal standard deviation

  /// Overwrites `picks`. A scale within `noise` counts as 0. (The MAD is 0 on most tick data.)
  [[nodiscard]] static robust_scale of(std::span<double> picks, double noise) noexcept;
  [[nodiscard]] static robust_scale of_levels(const sample_ring& ring, std::size_t coordinate = 0) noexcept;
};

/// Counts the window's values around a robust centre, to tell exactly, in O(1), when its scale no longer fits.
class scale_watch {
public:
  scale_watch() = default;
  /// Goes stale when the values' scale about the centre is off by the factor `tolerance`, or their
  /// median has moved away.
  scale_watch(const robust_scale& watched, double tolerance, double noise) noexcept;

  /// Counts each value `signs[i]` times.
  void add(const double* values, const std::int32_t* signs, std::size_t count) noexcept;

  [[nodiscard]] bool stale() const noexcept;
  [[nodiscard]] int count() const noexcept { return count_; }

private:
  void count_each(const double* values, const std::int32_t* signs, std::size_t count) noexcept;

  double centre_ = 0;
  double inner_ = 0;
  double outer_ = 0;
  double drift_ = 0;
  int count_ = 0;
  int above_ = 0;  // by more than `drift_`
  int below_ = 0;
  int beyond_inner_ = 0;
  int beyond_outer_ = 0;
};

/// Says when grids that rest on robust scales may, or must, be placed anew.
class placement_schedule {
public:
  /// Ties can make a fresh scale look stale, so a grid stays put for a while after each move.
  [[nodiscard]] bool rested(const sample_ring& ring) const noexcept {
    constexpr std::size_t max_moves_per_window = 16;
    return ring.head() - placed_ >= ring.size() / max_moves_per_window;
  }

  /// Whether the grids were placed from few samples, and there are now many more.
  [[nodiscard]] bool outgrown(const sample_ring& ring) const noexcept {
    return placed_size_ < std::min(ring.size(), max_scale_picks) &&
           ring.size() >= std::min(2 * placed_size_, ring.window());
  }

  void note_one_placed(const sample_ring& ring) noexcept { placed_ = ring.head(); }
  void note_all_placed(const sample_ring& ring) noexcept {
    placed_ = ring.head();
    placed_size_ = ring.size();
  }

private:
  std::size_t placed_size_ = 0;
  std::uint64_t placed_ = 0;
};

}  // namespace tickfit
