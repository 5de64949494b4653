#include "fractional/drift_lattice.hpp"

namespace tickfit {

struct parameter_lattice::quadratic {
  drift_point centre{};
  double value = 0;
  drift_point slope{};
  drift_point curvature{0, 1};  // an axis that is not there must leave the system regular
  double twist = 0;

  [[nodiscard]] bool finite() const noexcept { return std::isfinite(curvature[0] + curvature[1] + twist); }
};

drift_point parameter_lattice::place_of(std::size_t node) const noexcept {
  const std::size_t row = node / side();
  return {static_cast<double>(node % side()), static_cast<double>(row)};
}

bool parameter_lattice::geometric(std::size_t axis) const noexcept {
  constexpr double min_ratio = 4;
  const auto [low, high] = ranges_[axis];
  return (low > 0 && high >= min_ratio * low) || (high < 0 && low <= min_ratio * high);
}

double parameter_lattice::value(std::size_t axis, double place) const noexcept {
  const auto [low, high] = ranges_[axis];
  const double share = std::clamp(place / static_cast<double>(side() - 1), 0.0, 1.0);
  return std::clamp(geometric(axis) ? low * std::pow(high / low, share) : std::lerp(low, high, share), low, high);
}

drift_point parameter_lattice::theta(const drift_point& place) const noexcept {
  return {value(0, place[0]), parameters() == 2 ? value(1, place[1]) : 0};
}

double parameter_lattice::spacing(std::size_t axis, double place) const noexcept {
  const auto [low, high] = ranges_[axis];
  return (geometric(axis) ? value(axis, place) * std::log(high / low) : high - low) / static_cast<double>(side() - 1);
}

parameter_lattice::quadratic parameter_lattice::around(const surface& values, std::size_t node) const noexcept {
  const std::size_t row = side();
  const auto inside = [row](std::size_t index) { return std::clamp<std::size_t>(index, 1, row - 2); };
  const std::size_t centre = inside(node % row) + (parameters() == 2 ? inside(node / row) * row : 0);
  quadratic local{place_of(centre), values[centre]};
  for (std::size_t axis = 0; axis < parameters(); ++axis) {
    const std::size_t step = axis == 0 ? 1 : row;
    local.slope[axis] = (values[centre + step] - values[centre - step]) / 2;
    local.curvature[axis] = values[centre + step] - 2 * values[centre] + values[centre - step];
  }
  if (parameters() == 2) {
    local.twist =
        (values[centre + row + 1] - values[centre + row - 1] - values[centre - row + 1] + values[centre - row - 1]) / 4;
  }
  return local;
}

parameter_lattice::minimum parameter_lattice::minimise(const surface& values) const noexcept {
  const auto node =
      static_cast<std::size_t>(std::min_element(values.begin(), values.begin() + size()) - values.begin());
  minimum found{node, place_of(node)};
  const quadratic local = around(values, node);
  const auto [first, second] = local.curvature;
  const double determinant = first * second - local.twist * local.twist;
  const auto last = static_cast<double>(side() - 1);
  const bool convex = local.finite() && first > 0 && determinant > 0;
  for (std::size_t axis = 0; axis < parameters(); ++axis) {
    double& place = found.place[axis];
    if (convex) {
      const std::size_t other = 1 - axis;
      const double shift =
          (local.twist * local.slope[other] - local.curvature[other] * local.slope[axis]) / determinant;
      place = std::clamp(local.centre[axis] + shift, std::max(0.0, place - 1), std::min(last, place + 1));
    }
    found.on_edge[axis] = place <= 0 || place >= last || !std::isfinite(local.curvature[axis]);
  }
  return found;
}

double parameter_lattice::interpolate(const surface& values, const minimum& at) const noexcept {
  const quadratic local = around(values, at.node);
  if (!local.finite()) return values[at.node];
  const double x = at.place[0] - local.centre[0];
  const double y = at.place[1] - local.centre[1];
  return std::max(0.0, local.value + x * (local.slope[0] + x * local.curvature[0] / 2 + y * local.twist) +
                           y * (local.slope[1] + y * local.curvature[1] / 2));
}

parameter_lattice::region parameter_lattice::connected(const region& within, std::size_t start) const noexcept {
  region reached;
  std::array<std::size_t, max_nodes> pending{start};
  reached.set(start);
  for (std::size_t count = 1; count > 0;) {
    const drift_point from = place_of(pending[--count]);
    for (std::size_t node = 0; node < size(); ++node) {
      if (!within[node] || reached[node]) continue;
      const drift_point to = place_of(node);
      if (std::abs(to[0] - from[0]) > 1 || std::abs(to[1] - from[1]) > 1) continue;
      reached.set(node);
      pending[count++] = node;
    }
  }
  return reached;
}

void cover(const parameter_lattice& lattice, const parameter_lattice::region& set, drift_estimate& result) noexcept {
  for (std::size_t node = 0; node < lattice.size(); ++node) {
    if (!set[node]) continue;
    const drift_point theta = lattice.theta(lattice.place_of(node));
    for (std::size_t j = 0; j < theta.size(); ++j) {
      parameter& number = result.theta[j];
      if (!number || !number->low || !number->high) continue;
      number->low = std::min(*number->low, theta[j]);
      number->high = std::max(*number->high, theta[j]);
    }
  }
}

}  // namespace tickfit
