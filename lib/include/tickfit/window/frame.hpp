#pragma once
#include "tickfit/window/sample_ring.hpp"

#include <cstdint>
#include <span>

namespace tickfit {

/// A frame is made from at most this many samples, spread over the window.
inline constexpr std::size_t max_frame_picks = 1024;

/// A robust centre and scale, frozen between rebuilds of a table.
struct frame {
  double centre = 0;  ///< the median
  double scale = 0;   ///< the 80% quantile of the distance from it, as a normal standard deviation

  /// Overwrites `picks`. A scale within `noise` counts as 0. (The MAD is 0 on most tick data.)
  [[nodiscard]] static frame of(std::span<double> picks, double noise) noexcept;
  [[nodiscard]] static frame of_levels(const sample_ring& ring, std::size_t coordinate = 0) noexcept;
};

/// Counts the window's values around a frame, to tell exactly, in O(1), when it no longer fits.
class frame_watch {
public:
  frame_watch() = default;
  /// Goes stale when the values' scale about the centre is off by the factor `tolerance`, or their
  /// median has moved away.
  frame_watch(const frame& watched, double tolerance, double noise) noexcept;

  /// Counts each value `signs[i]` times.
  void add(const double* values, const std::int32_t* signs, std::size_t count) noexcept;

  [[nodiscard]] bool stale() const noexcept;
  [[nodiscard]] int count() const noexcept { return count_; }

private:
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

/// Says when frames may, or must, be made anew.
class reframing_schedule {
public:
  /// Ties can make a fresh frame look stale, so frames are given a rest after each change.
  [[nodiscard]] bool rested(const sample_ring& ring) const noexcept {
    constexpr std::size_t max_reframes_per_window = 16;
    return ring.head() - reframed_ >= ring.size() / max_reframes_per_window;
  }

  /// Whether they were made from few samples, and there are now many more.
  [[nodiscard]] bool outgrown(const sample_ring& ring) const noexcept {
    return framed_size_ < std::min(ring.size(), max_frame_picks) &&
           ring.size() >= std::min(2 * framed_size_, ring.window());
  }

  void note_one_framed(const sample_ring& ring) noexcept { reframed_ = ring.head(); }
  void note_all_framed(const sample_ring& ring) noexcept {
    reframed_ = ring.head();
    framed_size_ = ring.size();
  }

private:
  std::size_t framed_size_ = 0;
  std::uint64_t reframed_ = 0;
};

}  // namespace tickfit
