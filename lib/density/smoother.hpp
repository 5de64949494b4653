#pragma once
#include "tickfit/density/binned_grid.hpp"

#include <array>
#include <cstddef>
#include <span>

namespace tickfit {

/// Linear binning blurs as a kernel of this variance does, in nodes squared.
inline constexpr double binning_variance = 1.0 / 6;

/// The Gaussian width, in nodes, that together with linear binning smooths by `bandwidth` nodes.
/// It is never under 0.6, below which a sampled Gaussian no longer has its nominal variance.
[[nodiscard]] double kernel_width(double bandwidth) noexcept;

/// A symmetric filter with taps that sum to one, applied directly in `float`: at these sizes that is
/// faster than an FFT, and it cannot go negative.
class smoother {
public:
  static constexpr std::size_t max_radius = 64;
  static constexpr double radius_in_widths = 4;
  /// Outputs are made this many at a time, in registers.
  static constexpr std::size_t chunk_size = 64;

  /// A Gaussian of `width` nodes, which is at most max_radius / radius_in_widths.
  [[nodiscard]] static smoother gaussian(double width) noexcept;
  /// The taps [1 4 6 4 1] / 16, whose variance is one.
  [[nodiscard]] static smoother binomial() noexcept;

  /// out[i] = Σ_k tap[k] in[i + k stride] for i < count, a multiple of `chunk_size`.
  /// `in` must be readable, and zero, for radius() strides before and after the data.
  void apply(const float* in, std::ptrdiff_t stride, std::size_t count, float* out) const noexcept;
  /// The same, for a caller that has chosen its `vector_registers`.
  template <class Registers>
  void apply_in(const float* in, std::ptrdiff_t stride, std::size_t count, float* out) const noexcept;

  [[nodiscard]] std::size_t radius() const noexcept { return radius_; }

private:
  std::array<float, max_radius + 1> taps_{};  // from the centre outwards
  std::size_t radius_ = 0;
};

[[nodiscard]] constexpr std::size_t max_radius_in_place(std::size_t dimension) noexcept {
  return smoother::max_radius / dimension;
}

/// Smooths a line of 64 or 128 nodes, or a square of 32 or 64, with a filter for each axis.
void smooth_in_place(std::span<float> values, std::size_t nodes, std::span<const smoother> filters) noexcept;

inline constexpr std::size_t square_nodes = 64;

/// Smooths a square grid into each cell's share of `total` samples, leaving out the overflow nodes on
/// its border. Bandwidths are in nodes, and are capped at 8.
void smooth_square(const binned_grid<2, square_nodes>& grid, double total, double row_bandwidth,
                   double column_bandwidth, std::span<float, square_nodes * square_nodes> out) noexcept;

}  // namespace tickfit
