#pragma once
#include "tickfit/density/binned_grid.hpp"
#include "tickfit/window/robust_scale.hpp"
#include "tickfit/window/window_cursor.hpp"

namespace tickfit {

/// What one axis of a grid shows of each sample: a coordinate, some steps back.
struct axis_source {
  std::size_t coordinate = 0;
  std::size_t lag = 0;
};

/// The window's samples on a grid whose axes reach a fixed number of robust deviations to each side of
/// their medians, and follow them. See `windowed` for the calls.
template <std::size_t Dimension, std::size_t Nodes> class robust_grid {
public:
  static constexpr std::size_t dimension = Dimension;
  static constexpr std::size_t nodes = Nodes;

  robust_grid(std::size_t window, const std::array<axis_source, Dimension>& sources,
              double half_width_in_scales) noexcept
      : sources_(sources), reach_(std::ranges::max(sources, {}, &axis_source::lag).lag),
        half_width_(half_width_in_scales), grid_(window), cursor_(reach_) {}

  void advance(const sample_ring& ring) noexcept {
    const auto place_if_stale = [&] {
      const bool due =
          schedule_.outgrown(ring) || (schedule_.rested(ring) && std::ranges::any_of(watches_, &scale_watch::stale));
      if (due) place_grid(ring);
      return due;
    };
    cursor_.advance(ring, [&](auto... terms) { bin(ring, terms...); }, place_if_stale);
  }

  void rebuild(const sample_ring& ring) noexcept {
    place_grid(ring);
    cursor_.rebuild(ring, [&](auto... terms) { bin(ring, terms...); });
  }

  /// False if four in five samples of some coordinate are equal, which leaves its axis no scale.
  [[nodiscard]] bool has_scale() const noexcept { return has_scale_; }
  [[nodiscard]] const binned_grid<Dimension, Nodes>& grid() const noexcept { return grid_; }
  [[nodiscard]] std::size_t samples(const sample_ring& ring) const noexcept { return cursor_.samples(ring); }

private:
  void place_grid(const sample_ring& ring) noexcept {
    std::array<axis, Dimension> axes;
    has_scale_ = true;
    for (std::size_t d = 0; d < Dimension; ++d) {
      const robust_scale levels = robust_scale::of_levels(ring, sources_[d].coordinate);
      watches_[d] = scale_watch(levels, scale_tolerance, 0);
      has_scale_ = has_scale_ && levels.scale > least_scale;
      if (has_scale_)
        axes[d] = {levels.centre - half_width_ * levels.scale, 2 * half_width_ * levels.scale / (Nodes - 1)};
    }
    grid_.reset(axes);
    schedule_.note_all_placed(ring);
  }

  void bin(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept {
    std::array<std::int32_t, block_size> signs;
    for (std::size_t i = 0; i < block_size; ++i) signs[i] = ring.runs(first)[i] >= reach_ ? sign : 0;
    std::array<std::array<std::int32_t, block_size>, Dimension> places;
    std::array<const std::int32_t*, Dimension> starts{};
    for (std::size_t d = 0; d < Dimension; ++d) {
      const double* const values = ring.values(first - sources_[d].lag, sources_[d].coordinate);
      watches_[d].add(values, signs.data(), count);
      grid_.locate(d, values, block_size, places[d].data());
      starts[d] = places[d].data();
    }
    grid_.add(starts, count, [&signs](std::size_t i) { return signs[i]; });
  }

  std::array<axis_source, Dimension> sources_;
  std::size_t reach_;
  double half_width_;
  bool has_scale_ = false;
  binned_grid<Dimension, Nodes> grid_;
  std::array<scale_watch, Dimension> watches_;
  window_cursor cursor_;
  placement_schedule schedule_;
};

}  // namespace tickfit
