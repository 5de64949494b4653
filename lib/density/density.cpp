#include "tickfit/density/density.hpp"

#include "density/bandwidth.hpp"
#include "density/grid_placement.hpp"
#include "density/node_distribution.hpp"
#include "density/smoother.hpp"
#include "numeric/normal_law.hpp"
#include "numeric/prefetch.hpp"
#include "numeric/widest_vectors.hpp"
#include "tickfit/core/state_archive.hpp"

#include <cmath>
#include <stdexcept>
#include <utility>

namespace tickfit {
namespace {

constexpr std::size_t tail_margin = smoother::max_radius;  // room for the kernel's tails on each side
static_assert(density_curve::max_nodes == density_estimator::nodes + 2 * tail_margin);

/// Smooths `shares`, the probabilities of the nodes of `grid`, into `curve`. A kernel too wide for the
/// margin is applied on a coarser axis, which also keeps its cost down.
void smooth(std::span<const float, density_estimator::nodes> shares, const axis& grid, density_curve& curve) noexcept {
  constexpr std::size_t nodes = density_estimator::nodes;
  constexpr double max_width = smoother::max_radius / smoother::radius_in_widths;
  const double coarsening = std::max(1.0, std::ceil(curve.bandwidth / grid.spacing / max_width));
  std::array<float, density_curve::max_nodes + 2 * tail_margin> padded{};
  float* const data = &padded[2 * tail_margin];
  if (coarsening == 1) {
    std::ranges::copy(shares, data);
  } else {
    const auto ratio = static_cast<std::size_t>(std::min<double>(coarsening, nodes));
    const auto per_node = static_cast<float>(1 / coarsening);
    for (std::size_t coarse = 0; coarse * ratio < nodes; ++coarse) {
      float mass = 0;
      float moment = 0;
      for (std::size_t k = 0; k < std::min(ratio, nodes - coarse * ratio); ++k) {
        mass += shares[coarse * ratio + k];
        moment += shares[coarse * ratio + k] * static_cast<float>(k);
      }
      data[coarse] += mass - moment * per_node;
      data[coarse + 1] = moment * per_node;
    }
  }
  const double spacing = grid.spacing * coarsening;
  const auto occupied = static_cast<std::size_t>(std::ceil((nodes - 1) / coarsening)) + 1;
  curve.axis = {grid.first - tail_margin * spacing, spacing};
  curve.size = (occupied + 2 * tail_margin + smoother::chunk_size - 1) / smoother::chunk_size * smoother::chunk_size;
  smoother::gaussian(kernel_width(curve.bandwidth / spacing))
      .apply(data - tail_margin, 1, curve.size, curve.masses.data());
}

/// A range that reaches neither below the least sample nor above the greatest, and on a lattice all but meets them.
value_range sampled_range(const binned_grid<1, density_estimator::nodes>& grid, double any_sample) noexcept {
  std::size_t first = 0;
  std::size_t last = density_estimator::nodes - 2;
  while (first < last && !grid.has_any_above(first)) ++first;
  while (first < last && !grid.has_any_above(last)) --last;
  const double rounding = 1.0 / grid.node_positions();
  return {std::min(any_sample, grid.axis(0).value(grid.mean_above(first) + rounding)),
          std::max(any_sample, grid.axis(0).value(grid.mean_above(last) - rounding)), 0};
}

struct level_spread {
  double mean;
  double deviation;
  double effective_samples;
  persistence dependence;
};

/// Widens the interval of the samples' quantile into one for the law of the price beneath them.
quantity stationary_quantile(const quantity& sampled, std::size_t place, const level_spread& spread) noexcept {
  static const auto heights = [] {
    auto made = published_probabilities;
    for (double& each : made) each = normal_height(normal_score(each));
    return made;
  }();
  const double probability = published_probabilities[place];
  if (spread.dependence.stale_legs && probability != 0.5) return {sampled.value};
  // A window of few swings has seen too little of its tails, so the normal law's error stands in.
  const double normal_se =
      spread.deviation * std::sqrt(probability * (1 - probability) / spread.effective_samples) / heights[place];
  const double offset = sampled.value - spread.mean;
  // The tails are made in the most volatile spells, which a window may lack. Set by simulation.
  constexpr double tail_sensitivity = 5;
  const double stretch = std::exp(z_95 * tail_sensitivity * spread.dependence.log_scale_se);
  const double outward = std::hypot(z_95 * normal_se, offset * (stretch - 1));
  const double noise = std::abs(offset) * (1 - std::sqrt(spread.dependence.signal_share));
  const double inward = noise + std::hypot(z_95 * normal_se, offset * (1 - 1 / std::sqrt(stretch)));
  const double low = sampled.value - (offset < 0 ? outward : inward);
  const double high = sampled.value + (offset < 0 ? inward : outward);
  return between(sampled.value, std::min(low, sampled.low.value_or(low)), std::max(high, sampled.high.value_or(high)));
}

}  // namespace

density_estimator::density_estimator(const window_options& window, const density_options& options)
    : options_(options), grid_(window.window) {
  if (options.rule == bandwidth_rule::fixed && !(options.bandwidth > 0 && usable(options.bandwidth))) {
    throw std::invalid_argument("a fixed bandwidth must be a positive number");
  }
}

void density_estimator::advance(const sample_ring& ring) noexcept {
  constexpr std::size_t measures_per_window = 8;
  prefetch_whole(grid_);
  const auto review = [&] {
    const bool moved = review_due(ring, reviewed_, grid_.axis(0), nodes) && place_grid(ring, reviewed_ == 0);
    if (moved || has_aged(ring, measured_, measures_per_window)) measure_persistence(ring);
    return moved;
  };
  cursor_.advance(ring, [&](auto... terms) { bin(ring, terms...); }, review);
}

void density_estimator::rebuild(const sample_ring& ring) noexcept {
  place_grid(ring, true);
  measure_persistence(ring);
  cursor_.rebuild(ring, [&](auto... terms) { bin(ring, terms...); });
}

bool density_estimator::place_grid(const sample_ring& ring, bool always_move) noexcept {
  const value_range levels = window_picks(ring).levels();
  reviewed_ = ring.head();
  price_step_ = levels.resolution;
  if (!always_move && still_serves(grid_.axis(0), levels, nodes)) return false;
  grid_.reset({axis_for(levels, nodes)});
  return true;
}

void density_estimator::bin(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept {
  with_widest_vectors([&](auto) {
    std::array<std::int32_t, block_size> places;
    grid_.locate(0, ring.values(first), block_size, places.data());
    grid_.add({places.data()}, count, [sign](std::size_t) { return sign; });
  });
}

void density_estimator::measure_persistence(const sample_ring& ring) noexcept {
  persistence_ = persistence::of(ring, grid_.axis(0).value(0), grid_.axis(0).value(nodes - 1));
  measured_ = ring.head();
}

struct density_estimator::window_counts {
  std::array<float, nodes> on_grid{};
  double samples = 0;
  double below = 0;  // shares of the samples
  double above = 0;
  node_moments moments;
  double effective_samples = 0;
};

std::optional<density_estimator::window_counts> density_estimator::count(const sample_ring& ring) const noexcept {
  if (ring.assess().status != status::ok || price_step_ == 0) return std::nullopt;
  window_counts window;
  std::array<float, nodes>& counts = window.on_grid;
  with_widest_vectors([&](auto) { grid_.read(counts.data()); });
  const std::size_t held = cursor_.samples(ring);
  std::int32_t oldest = 0;
  grid_.locate(0, ring.values(ring.head() - held), 1, &oldest);
  const auto [node, fraction] = grid_.split(oldest);
  const float upper_share = static_cast<float>(fraction) / static_cast<float>(grid_.node_positions());
  counts[static_cast<std::size_t>(node)] += 1 - upper_share;
  counts[static_cast<std::size_t>(node) + 1] += upper_share;

  window.samples = static_cast<double>(held);
  window.below = double{std::exchange(counts.front(), 0.0F)} / window.samples;
  window.above = double{std::exchange(counts.back(), 0.0F)} / window.samples;
  window.moments = node_moments::of(counts);
  if (window.moments.total <= 0) return std::nullopt;
  window.effective_samples = std::max(2.0, window.moments.total * persistence_.effective_share);
  return window;
}

double density_estimator::bandwidth(const window_counts& window) const noexcept {
  const double spacing = grid_.axis(0).spacing;
  double wanted = options_.bandwidth;
  if (options_.rule != bandwidth_rule::fixed) {
    const double scale = bandwidth_scale(window.on_grid, window.moments);
    const double in_nodes = options_.rule == bandwidth_rule::silverman
                                ? silverman_bandwidth(scale, window.effective_samples)
                                : sheather_jones_bandwidth(window.on_grid, scale, window.moments.total);
    wanted = std::max(in_nodes * spacing, min_bandwidth_in_price_steps * price_step_);
  }
  // Report the smoothing really done, which the node spacing bounds from below.
  return std::max(wanted, spacing * std::sqrt(std::pow(kernel_width(0), 2) + binning_variance));
}

std::optional<density_curve> density_estimator::curve(const sample_ring& ring) const noexcept {
  std::optional<density_curve> result;
  std::optional<window_counts> window = count(ring);
  if (!window) return result;
  density_curve& curve = result.emplace();
  curve.below = window->below;
  curve.above = window->above;
  curve.effective_samples = window->effective_samples;
  curve.bandwidth = bandwidth(*window);
  with_widest_vectors([&](auto) {
    for (float& each : window->on_grid) each *= static_cast<float>(1 / window->samples);
  });
  smooth(window->on_grid, grid_.axis(0), curve);
  return result;
}

density_estimate density_estimator::solve(const sample_ring& ring) const noexcept {
  density_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  const std::optional<window_counts> window = count(ring);
  if (!window) {
    if (result.status == status::ok) result.status = status::unresolved;
    return result;
  }
  const axis& levels = grid_.axis(0);
  const node_distribution distribution(window->on_grid);
  const value_range held = sampled_range(grid_, ring.newest());
  const auto quantile = [&](double probability) -> std::optional<double> {
    if (probability <= window->below || probability >= 1 - window->above) return std::nullopt;
    const double node = distribution.quantile((probability - window->below) * window->samples);
    return std::clamp(levels.value(node), held.low, held.high);
  };
  set_quantiles(result, window->effective_samples, quantile);
  result.flags.set(flag::overflow, !result.q01 || !result.q99);
  const level_spread spread{levels.value(window->moments.mean), levels.spacing * std::sqrt(window->moments.variance),
                            window->effective_samples, persistence_};
  const std::array quantiles{&result.q01, &result.q05, &result.q50, &result.q95, &result.q99};
  for (std::size_t i = 0; i < quantiles.size(); ++i) {
    if (parameter& each = *quantiles[i]) each = stationary_quantile(*each, i, spread);
  }
  result.flags.set(flag::noisy, persistence_.stale_legs);

  const double newest_node = levels.node(ring.newest());
  const double rank = window->below + distribution.mass_below(newest_node) / window->samples;
  const auto share = proportion::observed(std::min(rank, 1.0), window->effective_samples);
  result.percentile = between(100 * share.value, 100 * share.low, 100 * share.high);
  result.bandwidth = quantity{bandwidth(*window)};
  result.overflow = quantity{window->below + window->above};
  result.flags.set(flag::overflow, result.overflow->value > flagged_overflow);
  result.flags.set(flag::off_grid, newest_node < 0 || newest_node > nodes - 1);
  result.n = cursor_.samples(ring);
  return result;
}

void density_estimator::exchange_state(state_archive& archive) {
  archive(grid_, cursor_, reviewed_, price_step_, persistence_, measured_);
}

}  // namespace tickfit
