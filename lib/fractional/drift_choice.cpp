#include "fractional/drift_choice.hpp"

namespace tickfit {
namespace {

/// Whether a region falls apart, or reaches over most of a parameter's range.
bool is_scattered(const parameter_lattice& lattice, const parameter_lattice::region& region,
                  std::size_t start) noexcept {
  if ((region & ~lattice.connected(region, start)).any()) return true;
  const drift_point from = lattice.place_of(start);
  const double half_range = static_cast<double>(lattice.side() - 1) / 2;
  for (std::size_t node = 0; node < lattice.size(); ++node) {
    const drift_point to = lattice.place_of(node);
    if (region[node] && std::max(std::abs(to[0] - from[0]), std::abs(to[1] - from[1])) > half_range) return true;
  }
  return false;
}

}  // namespace

void report_least_cost(const parameter_lattice& lattice, const parameter_lattice::surface& costs,
                       drift_estimate& result) noexcept {
  constexpr double plausible_excess = z_95 * z_95;
  constexpr double largest_cost = 100;  // ten deviations, because the deviations are rough
  const parameter_lattice::minimum best = lattice.minimise(costs);
  if (!std::isfinite(costs[best.node])) {
    result.status = status::outside_domain;
    return;
  }
  for (std::size_t j = 0; j < lattice.parameters(); ++j) {
    result.theta[j] = quantity{lattice.value(j, best.place[j])};
    result.flags.set(flag::at_bound, best.on_edge[j]);
  }
  parameter_lattice::region plausible;
  for (std::size_t node = 0; node < lattice.size(); ++node)
    plausible[node] = costs[node] <= costs[best.node] + plausible_excess;
  result.flags.set(flag::ambiguous, is_scattered(lattice, plausible, best.node));
  result.flags.set(flag::misfit, lattice.interpolate(costs, best) > largest_cost);
}

}  // namespace tickfit
