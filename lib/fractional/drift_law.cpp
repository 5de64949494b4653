#include "fractional/drift_law.hpp"

#include "density/smoother.hpp"

#include <Eigen/Core>

namespace tickfit {
namespace {

constexpr std::size_t fine_line_nodes = 1024;
constexpr std::size_t fine_square_nodes = 64;

std::array<axis, 2> axes_around(std::span<const robust_scale> scales, double half_width, std::size_t nodes) noexcept {
  std::array<axis, 2> axes{};
  for (std::size_t c = 0; c < scales.size(); ++c) {
    const double reach = half_width * scales[c].scale;
    axes[c] = {scales[c].centre - reach, 2 * reach / static_cast<double>(nodes - 1)};
  }
  return axes;
}

template <std::size_t Dimension, std::size_t Nodes>
void bin_stretch(const std::array<axis, 2>& axes, const drift_samples& path, std::size_t first, std::size_t count,
                 double stride, float* shares) noexcept {
  binned_grid<Dimension, Nodes> grid(count);
  std::array<axis, Dimension> used;
  std::copy_n(axes.begin(), Dimension, used.begin());
  grid.reset(used);
  std::array<double, block_size> values{};
  std::array<std::array<std::int32_t, block_size>, Dimension> places;
  std::array<const std::int32_t*, Dimension> starts{};
  for (std::size_t done = 0; done < count; done += block_size) {
    const std::size_t size = std::min(block_size, count - done);
    for (std::size_t c = 0; c < Dimension; ++c) {
      for (std::size_t i = 0; i < size; ++i)
        values[i] = path[c][first + static_cast<std::size_t>(static_cast<double>(done + i) * stride)];
      grid.locate(c, values.data(), block_size, places[c].data());
      starts[c] = places[c].data();
    }
    grid.add(starts, size, [](std::size_t) { return 1; });
  }
  grid.read(shares, static_cast<double>(count));
}

/// The node below a value, and the share of its weight that goes to the node above.
struct split_weight {
  std::size_t node = 0;
  float above = 0;

  split_weight() = default;
  split_weight(const axis& target, std::size_t nodes, double value) noexcept {
    const double place = std::clamp(target.node(value), 0.0, static_cast<double>(nodes - 1));
    node = std::min(static_cast<std::size_t>(place), nodes - 2);
    above = static_cast<float>(place - static_cast<double>(node));
  }
};

}  // namespace

law_grid law_grid::around(std::span<const robust_scale> scales) noexcept {
  law_grid grid{scales.size()};
  grid.axes = axes_around(scales, half_width(grid.dimension), grid.nodes());
  return grid;
}

bool law_grid::operator==(const law_grid& other) const noexcept {
  return std::ranges::equal(axes, other.axes,
                            [](const axis& a, const axis& b) { return a.first == b.first && a.spacing == b.spacing; });
}

law_profile::law_profile(const law_grid& grid, const masses& shares) noexcept : cells_(grid.cells()), roots_(shares) {
  const std::size_t nodes = grid.nodes();
  double total = 0;
  for (std::size_t cell = 0; cell < cells_; ++cell) {
    const std::size_t row = cell / nodes;
    const double last = grid.axes[grid.dimension - 1].value(static_cast<double>(cell % nodes));
    const double other = grid.dimension == 2 ? grid.axes[0].value(static_cast<double>(row)) : 0;
    mean_square_ += double{shares[cell]} * (last * last + other * other);
    total += double{shares[cell]};
  }
  mean_square_ /= total;
  // A quarter of a deviation on a line, and one node on a square.
  const smoother kernel = smoother::gaussian(grid.dimension == 1 ? 2 : 1);
  const std::array filters{kernel, kernel};
  const std::span used = std::span{roots_}.first(cells_);
  smooth_in_place(used, nodes, std::span{filters}.first(grid.dimension));
  for (float& mass : used) mass = std::sqrt(mass);
}

law_profile law_profile::of_stretch(const law_grid& grid, const drift_samples& path, std::size_t first,
                                    std::size_t count, double stride) noexcept {
  masses shares{};
  const auto bin =
      grid.dimension == 1 ? bin_stretch<1, drift_line_grid::nodes> : bin_stretch<2, drift_square_grid::nodes>;
  bin(grid.axes, path, first, count, stride, shares.data());
  return {grid, shares};
}

double law_profile::squared_distance(const law_profile& other, drift_distance kind) const noexcept {
  if (kind == drift_distance::quadratic) return std::pow(mean_square_ - other.mean_square_, 2);
  // A fixed width keeps the order of the sums, and so the result, free of the arrays' alignment.
  constexpr int width = 32;
  using packet = Eigen::Array<float, width, 1>;
  packet sums = packet::Zero();
  for (std::size_t i = 0; i < cells_; i += width) {
    const auto mine = packet::Map(&roots_[i]);
    const auto theirs = packet::Map(&other.roots_[i]);
    if (kind == drift_distance::hellinger) {
      sums += (mine - theirs).square();
    } else {
      sums += (mine.square() - theirs.square()).abs();
    }
  }
  const auto sum = double{sums.sum()};
  return kind == drift_distance::hellinger ? sum : sum * sum / 4;
}

simulated_law::simulated_law(const drift_samples& path, std::span<const robust_scale> scales) {
  const bool line = path.size() == 1;
  axes_ = line ? axes_around(scales, 24, fine_line_nodes) : axes_around(scales, 5.5, fine_square_nodes);
  shares_.resize(line ? fine_line_nodes : fine_square_nodes * fine_square_nodes);
  const auto bin = line ? bin_stretch<1, fine_line_nodes> : bin_stretch<2, fine_square_nodes>;
  bin(axes_, path, 0, path[0].size(), 1, shares_.data());
}

std::size_t simulated_law::bytes(std::size_t dimension) noexcept {
  return sizeof(float) * (dimension == 1 ? fine_line_nodes : fine_square_nodes * fine_square_nodes);
}

law_profile simulated_law::on(const law_grid& grid) const noexcept {
  const std::size_t nodes = grid.nodes();
  const std::size_t last = grid.dimension - 1;
  const std::size_t columns = last == 0 ? fine_line_nodes : fine_square_nodes;
  std::array<split_weight, fine_line_nodes> targets;
  for (std::size_t i = 0; i < columns; ++i)
    targets[i] = {grid.axes[last], nodes, axes_[last].value(static_cast<double>(i))};
  law_profile::masses moved{};
  const auto add_row = [&](std::size_t row, std::size_t target_row, float weight) {
    for (std::size_t i = 0; i < columns; ++i) {
      const float mass = weight * shares_[row * columns + i];
      moved[target_row * nodes + targets[i].node] += mass * (1 - targets[i].above);
      moved[target_row * nodes + targets[i].node + 1] += mass * targets[i].above;
    }
  };
  if (last == 0) add_row(0, 0, 1);
  for (std::size_t row = 0; last == 1 && row < fine_square_nodes; ++row) {
    const split_weight target(grid.axes[0], nodes, axes_[0].value(static_cast<double>(row)));
    add_row(row, target.node, 1 - target.above);
    add_row(row, target.node + 1, target.above);
  }
  return {grid, moved};
}

}  // namespace tickfit
