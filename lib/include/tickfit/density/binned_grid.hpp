#pragma once
#include "tickfit/window/sample_ring.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

namespace tickfit {

/// Evenly spaced nodes: node i stands at first + i * spacing.
struct axis {
  double first = 0;
  double spacing = 1;

  [[nodiscard]] double value(double node) const noexcept { return first + node * spacing; }
  [[nodiscard]] double node(double value) const noexcept { return (value - first) / spacing; }
};

/// Linear binning on `Nodes` nodes in each of `Dimension` axes: a sample's weight is split among the
/// corners of its cell. Weights are integers, so removing a sample undoes adding it exactly. Values
/// past an end land on the end node, which serves as an overflow counter.
template <std::size_t Dimension, std::size_t Nodes> class binned_grid {
public:
  static constexpr std::size_t cell_count = [] {
    std::size_t count = 1;
    for (std::size_t d = 0; d < Dimension; ++d) count *= Nodes;
    return count;
  }();

  /// A place on one axis, in fractions of the node spacing.
  using position = std::int32_t;

  explicit binned_grid(std::size_t window) noexcept
      : fraction_bits_(std::min(max_weight_bits, cell_bits - static_cast<int>(std::bit_width(window))) /
                       static_cast<int>(Dimension)) {}

  /// Empties the cells and moves the axes.
  void reset(const std::array<tickfit::axis, Dimension>& axes) noexcept {
    axes_ = axes;
    cells_.fill(0);
  }

  /// Finds the nearest position of each of `count` values on one axis.
  void locate(std::size_t dimension, const double* values, std::size_t count, position* out) const noexcept {
    const double first = axes_[dimension].first;
    const double scale = node_positions() / axes_[dimension].spacing;
    const double last = last_position();
    for (std::size_t i = 0; i < count; ++i) {
      const double place = (values[i] - first) * scale + 0.5;
      const double floored = place > -last ? place : -last;
      out[i] = std::max(0, static_cast<position>(floored < last ? floored : last));
    }
  }

  /// Adds `count` samples (at most a block), each `sign(i)` times: 1, -1 to remove it, or 0 to skip it.
  /// Positions and signs must be readable up to `whole_vectors(count)`.
  template <class Sign>
  void add(const std::array<const position*, Dimension>& positions, std::size_t count, Sign sign) noexcept {
    constexpr std::size_t corners = std::size_t{1} << Dimension;
    const int bits = fraction_bits_;
    // Cells and weights come first, in loops that vectorise; only the scatter is scalar.
    std::array<std::int32_t, block_size> base;
    std::array<std::array<std::int32_t, block_size>, corners> weights;
    const std::size_t padded = whole_vectors(count);
#pragma GCC unroll 4
    for (std::size_t d = 0; d < Dimension; ++d) {
      const position* const places = positions[d];
      const std::size_t known = std::size_t{1} << d;
      for (std::size_t i = 0; i < padded; ++i) {
        const auto [node, fraction] = split(places[i], bits);
        base[i] = (d == 0 ? 0 : base[i] * std::int32_t{Nodes}) + node;
        for (std::size_t corner = 0; corner < known; ++corner) {
          const std::int32_t weight = d == 0 ? sign(i) : weights[corner][i];
          weights[corner + known][i] = weight * fraction;
          weights[corner][i] = weight * (1 << bits) - weight * fraction;
        }
      }
    }
    if constexpr (paired) {
      std::array<std::uint32_t, 2 * block_size> pairs;
      for (std::size_t i = 0; i < padded; ++i) {
        for (std::size_t corner = 0; corner < corners; ++corner)
          pairs[2 * i + corner] = static_cast<std::uint32_t>(weights[corner][i]);
      }
#pragma GCC unroll 4
      for (std::size_t i = 0; i < count; ++i) {
        std::uint32_t* const pair = cells_.data() + 2 * std::size_t{static_cast<std::uint32_t>(base[i])};
        pair[0] += pairs[2 * i];
        pair[1] += pairs[2 * i + 1];
      }
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        std::uint32_t* const cell = cells_.data() + base[i];
        for (std::size_t corner = 0; corner < corners; ++corner) {
          cell[corner_offset(corner)] += static_cast<std::uint32_t>(weights[corner][i]);
        }
      }
    }
  }

  /// The node below a position, and the share of its weight that goes to the node above.
  [[nodiscard]] std::pair<std::int32_t, std::int32_t> split(position place) const noexcept {
    return split(place, fraction_bits_);
  }

  [[nodiscard]] const tickfit::axis& axis(std::size_t dimension) const noexcept { return axes_[dimension]; }
  /// Row-major: the last axis varies fastest.
  [[nodiscard]] decltype(auto) cells() const noexcept {
    if constexpr (paired) {
      std::array<std::uint32_t, cell_count> joined{cells_[0]};
      for (std::size_t i = 1; i < cell_count; ++i) joined[i] = cells_[2 * i - 1] + cells_[2 * i];
      return joined;
    } else {
      return (cells_);
    }
  }
  [[nodiscard]] position node_positions() const noexcept { return 1 << fraction_bits_; }
  [[nodiscard]] position last_position() const noexcept { return last_node << fraction_bits_; }

  /// On one axis: whether any sample lies between `node` and the next.
  [[nodiscard]] bool has_any_above(std::size_t node) const noexcept
    requires(Dimension == 1)
  {
    return (cells_[2 * node] | cells_[2 * node + 1]) != 0;
  }
  /// The mean place of those, in nodes; NaN if there are none.
  [[nodiscard]] double mean_above(std::size_t node) const noexcept
    requires(Dimension == 1)
  {
    const double upper = cells_[2 * node + 1];
    return static_cast<double>(node) + upper / (upper + cells_[2 * node]);
  }

  /// Writes the cells as floats, in multiples of `unit` samples.
  void read(float* out, double unit = 1) const noexcept {
    const auto per_sample = static_cast<float>(1 / (unit * (1 << (fraction_bits_ * static_cast<int>(Dimension)))));
    const auto& weights = cells();
    for (std::size_t i = 0; i < cell_count; ++i) {
      out[i] = static_cast<float>(static_cast<std::int32_t>(weights[i])) * per_sample;
    }
  }

private:
  /// On one axis a node's weight is kept in two parts, from the samples on either side. A sample then adds to one
  /// aligned pair, which never partly overlaps the last one's: that would stall the processor.
  static constexpr bool paired = Dimension == 1;
  static constexpr int cell_bits = 31;  // the top bit stays clear: signed conversion to float is faster
  static constexpr int max_weight_bits = 12;
  static constexpr position last_node = Nodes - 1;

  static std::pair<std::int32_t, std::int32_t> split(position place, int bits) noexcept {
    const std::int32_t node = std::min(place >> bits, last_node - 1);
    return {node, place - (node << bits)};
  }

  /// Bit d of `corner` says that it is the upper node on axis d.
  static constexpr std::size_t corner_offset(std::size_t corner) noexcept {
    std::size_t offset = 0;
    for (std::size_t d = 0; d < Dimension; ++d) offset = offset * Nodes + ((corner >> d) & 1U);
    return offset;
  }

  int fraction_bits_;
  std::array<tickfit::axis, Dimension> axes_{};
  alignas(std::uint64_t) std::array<std::uint32_t, (paired ? 2 : 1) * cell_count> cells_{};
};

}  // namespace tickfit
