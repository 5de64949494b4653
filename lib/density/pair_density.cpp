#include "tickfit/density/pair_density.hpp"

#include "density/node_distribution.hpp"
#include "density/smoother.hpp"
#include "tickfit/core/state_archive.hpp"

#include <cmath>
#include <numeric>

namespace tickfit {

std::optional<forecast_curve> pair_density_estimator::forecast(const sample_ring& ring, double level) const noexcept {
  constexpr std::size_t nodes = forecast_curve::nodes;
  constexpr double reference_factor = 1.06;
  constexpr double reach_in_widths = 6;
  if (ring.assess().status != status::ok || !pairs_.has_scale() || !usable(level)) return std::nullopt;
  const auto& grid = pairs_.grid();
  const auto row_of = [&grid](std::size_t row) { return std::span{grid.cells()}.subspan(row * nodes).first<nodes>(); };
  const double per_pair = std::pow(grid.node_positions(), 2);
  std::array<float, nodes> margin{};
  for (std::size_t row = 1; row + 1 < nodes; ++row)
    margin[row] = static_cast<float>(std::accumulate(row_of(row).begin(), row_of(row).end(), 0U) / per_pair);
  const node_moments levels = node_moments::of(margin);
  if (levels.total < 1) return std::nullopt;
  const double deviation = std::sqrt(std::max(0.0, levels.variance - binning_variance));
  const double width = std::min(kernel_width(reference_factor * deviation * std::pow(levels.total, -1.0 / 6)),
                                smoother::max_radius / smoother::radius_in_widths);

  std::array<float, nodes> mixed{};
  double total = 0;
  double squared_weights = 0;
  for (std::size_t row = 1; row + 1 < nodes; ++row) {
    const double distance = (static_cast<double>(row) - grid.axis(0).node(level)) / width;
    if (std::abs(distance) > reach_in_widths) continue;
    const double weight = std::exp(-distance * distance / 2);
    total += weight * double{margin[row]};
    squared_weights += weight * weight * double{margin[row]};
    for (std::size_t column = 1; column + 1 < nodes; ++column)
      mixed[column] +=
          static_cast<float>(weight / per_pair) * static_cast<float>(static_cast<std::int32_t>(row_of(row)[column]));
  }
  if (total <= 0) return std::nullopt;
  smooth_in_place(mixed, nodes, std::array{smoother::gaussian(width)});
  forecast_curve curve{level, 0, grid.axis(1)};
  curve.effective_pairs = total * total / squared_weights;
  std::ranges::transform(mixed, curve.density.begin(),
                         [&](float mass) { return double{mass} / (total * curve.axis.spacing); });
  return curve;
}

transition_estimate pair_density_estimator::solve(const sample_ring& ring) const noexcept {
  transition_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  if (result.status != status::ok) return result;
  const std::optional<forecast_curve> curve = forecast(ring, ring.newest());
  std::array<float, forecast_curve::nodes> masses{};
  if (curve)
    std::ranges::transform(curve->density, masses.begin(),
                           [&](double density) { return static_cast<float>(density * curve->axis.spacing); });
  const node_distribution distribution(masses);
  if (!curve || distribution.total() <= 0) {
    result.status = status::unresolved;
    return result;
  }
  set_quantiles(result, curve->effective_pairs, [&](double probability) {
    return curve->axis.value(distribution.quantile(probability * distribution.total()));
  });
  result.flags.set(flag::overflow, distribution.total() < 1 - flagged_overflow);
  result.n = pairs_.samples(ring);
  return result;
}

void pair_density_estimator::exchange_state(state_archive& archive) {
  archive(pairs_);
}

}  // namespace tickfit
