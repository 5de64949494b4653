#include "density/node_distribution.hpp"

#include "numeric/order_statistics.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cassert>
#include <cmath>

namespace tickfit {

node_distribution::node_distribution(std::span<const float> masses) noexcept
    : masses_(masses), groups_(masses.size() / group_size) {
  assert(masses.size() % group_size == 0 && masses.size() <= max_nodes);
  using group = Eigen::Array<float, group_size, 1>;
  for (std::size_t g = 0; g < groups_; ++g) {
    below_group_[g + 1] = below_group_[g] + double{group::Map(&masses[g * group_size]).sum()};
  }
}

double node_distribution::mass_below(double node) const noexcept {
  const double edge = node + 0.5;
  if (edge <= 0) return 0;
  if (edge >= static_cast<double>(masses_.size())) return total();
  const auto cell = static_cast<std::size_t>(edge);
  double mass = below_group_[cell / group_size];
  for (std::size_t i = cell - cell % group_size; i < cell; ++i) mass += double{masses_[i]};
  return std::min(total(), mass + (edge - static_cast<double>(cell)) * double{masses_[cell]});
}

double node_distribution::quantile(double mass) const noexcept {
  const std::span inner_edges = std::span{below_group_}.subspan(1, groups_ - 1);
  const auto group =
      static_cast<std::size_t>(std::ranges::count_if(inner_edges, [mass](double below) { return below < mass; }));
  // Where in its group the mass runs out cannot be foreseen, so two rounds of four find it with no branch.
  double rest = mass - below_group_[group];
  std::size_t cell = group * group_size;
  const auto pass = [&](std::size_t width, auto mass_at) {
    const double first = mass_at(cell);
    const double second = first + mass_at(cell + width);
    const std::array passed{0.0, first, second, second + mass_at(cell + 2 * width)};
    const std::size_t count =
        std::size_t{rest > passed[1]} + std::size_t{rest > passed[2]} + std::size_t{rest > passed[3]};
    rest -= passed[count];
    cell += count * width;
  };
  static_assert(group_size == std::size_t{4} * 4);
  pass(4, [this](std::size_t at) {
    return (double{masses_[at]} + double{masses_[at + 1]}) + (double{masses_[at + 2]} + double{masses_[at + 3]});
  });
  pass(1, [this](std::size_t at) { return double{masses_[at]}; });
  const double share = masses_[cell] > 0 ? std::clamp(rest / double{masses_[cell]}, 0.0, 1.0) : 0;
  return static_cast<double>(cell) - 0.5 + share;
}

node_moments node_moments::of(std::span<const float> masses) noexcept {
  constexpr int width = 8;
  using packet = Eigen::Array<double, width, 1>;
  assert(masses.size() % width == 0);
  packet node = packet::LinSpaced(0, width - 1);
  packet total = packet::Zero();
  packet first = packet::Zero();
  packet second = packet::Zero();
  for (std::size_t i = 0; i < masses.size(); i += width, node += width) {
    packet mass;
    std::copy_n(&masses[i], width, mass.data());
    total += mass;
    first += mass * node;
    second += mass * node.square();
  }
  const double sum = total.sum();
  if (sum <= 0) return {};
  const double mean = first.sum() / sum;
  return {sum, mean, std::max(0.0, second.sum() / sum - mean * mean)};
}

double bandwidth_scale(std::span<const float> masses, const node_moments& moments) noexcept {
  const node_distribution distribution(masses);
  const double iqr = distribution.quantile(0.75 * moments.total) - distribution.quantile(0.25 * moments.total);
  return std::min(std::sqrt(moments.variance), iqr / normal_iqr);
}

proportion proportion::observed(double value, double count) noexcept {
  const double pull = z_95 * z_95 / count;
  const double centre = (value + pull / 2) / (1 + pull);
  const double half_width = std::sqrt(pull * (value * (1 - value) + pull / 4)) / (1 + pull);
  return {value, std::clamp(centre - half_width, 0.0, value), std::clamp(centre + half_width, value, 1.0)};
}

quantity between(double value, std::optional<double> low, std::optional<double> high) noexcept {
  if (!low || !high) return {value, std::nullopt, low, high};
  return {value, (*high - *low) / (2 * z_95), low, high};
}

}  // namespace tickfit
