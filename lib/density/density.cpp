#include "tickfit/density/density.hpp"

#include "density/bandwidth.hpp"
#include "density/grid_placement.hpp"
#include "density/node_distribution.hpp"
#include "density/smoother.hpp"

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

}  // namespace

density_estimator::density_estimator(const window_options& window, const density_options& options)
    : options_(options), grid_(window.window) {
  if (options.rule == bandwidth_rule::fixed && !(options.bandwidth > 0 && usable(options.bandwidth))) {
    throw std::invalid_argument("a fixed bandwidth must be a positive number");
  }
}

void density_estimator::advance(const sample_ring& ring) noexcept {
  cursor_.advance(
      ring, [&](auto... terms) { bin(ring, terms...); },
      [&] { return review_due(ring, reviewed_, grid_.axis(0), nodes) && place_grid(ring, reviewed_ == 0); });
}

void density_estimator::rebuild(const sample_ring& ring) noexcept {
  place_grid(ring, true);
  cursor_.rebuild(ring, [&](auto... terms) { bin(ring, terms...); });
}

bool density_estimator::place_grid(const sample_ring& ring, bool always_move) noexcept {
  const value_range levels = window_picks(ring).levels();
  reviewed_ = ring.head();
  price_step_ = levels.resolution;
  if (!always_move && still_serves(grid_.axis(0), levels, nodes)) return false;
  grid_.reset({axis_for(levels, nodes)});
  steps_ = squared_steps_ = 0;
  return true;
}

void density_estimator::bin(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept {
  std::array<std::int32_t, block_size> places;
  grid_.locate(0, ring.values(first), block_size, places.data());
  grid_.add({places.data()}, count, [sign](std::size_t) { return sign; });

  // On a long window the steps of every eighth stretch give the autocorrelation well enough.
  constexpr std::size_t long_window = 65536;
  constexpr std::uint64_t stretch = 512;
  constexpr std::uint64_t period = 8 * stretch;
  std::uint64_t from = first;
  std::uint64_t to = first + count;
  if (ring.window() >= long_window) {
    const std::uint64_t start = (to - 1) / period * period;
    from = std::max(from, start);
    to = std::min(to, start + stretch);
  }
  if (from < to) add_steps(ring, from, std::span{places}.subspan(from - first, to - from), sign);
}

void density_estimator::add_steps(const sample_ring& ring, std::uint64_t first, std::span<const std::int32_t> ends,
                                  int sign) noexcept {
  std::array<std::int32_t, block_size + 1> places;
  grid_.locate(0, ring.values(first - 1), 1, places.data());
  std::ranges::copy(ends, &places[1]);
  const std::uint16_t* const runs = ring.runs(first);
  const std::int32_t last = grid_.last_position();
  std::int32_t steps = 0;
  std::int64_t squares = 0;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const auto [low, high] = std::pair{std::min(places[i], places[i + 1]), std::max(places[i], places[i + 1])};
    const std::int32_t counts = int{runs[i] > 0} & int{low > 0} & int{high < last};
    const std::int32_t step = (high - low) & -counts;
    steps += counts;
    squares += std::int64_t{step} * step;
  }
  steps_ += std::int64_t{sign} * steps;
  squared_steps_ += sign * squares;
}

double density_estimator::effective_samples(double samples, double variance_in_nodes) const noexcept {
  if (steps_ == 0 || variance_in_nodes <= 0) return samples;
  const double step_variance =
      static_cast<double>(squared_steps_) / static_cast<double>(steps_) / std::pow(grid_.node_positions(), 2);
  const double autocorrelation = std::max(0.0, 1 - step_variance / (2 * variance_in_nodes));
  return std::max(2.0, samples * (1 - autocorrelation) / (1 + autocorrelation));
}

std::optional<density_curve> density_estimator::curve(const sample_ring& ring) const noexcept {
  std::optional<density_curve> result;
  if (ring.assess().status != status::ok || price_step_ == 0) return result;

  std::array<float, nodes> counts;
  grid_.read(counts.data());
  const std::size_t held = cursor_.samples(ring);
  std::int32_t oldest = 0;
  grid_.locate(0, ring.values(ring.head() - held), 1, &oldest);
  const auto [node, fraction] = grid_.split(oldest);
  const float upper_share = static_cast<float>(fraction) / static_cast<float>(grid_.node_positions());
  counts[static_cast<std::size_t>(node)] += 1 - upper_share;
  counts[static_cast<std::size_t>(node) + 1] += upper_share;

  const auto samples = static_cast<double>(held);
  const double below = double{std::exchange(counts.front(), 0.0F)} / samples;
  const double above = double{std::exchange(counts.back(), 0.0F)} / samples;
  const node_moments moments = node_moments::of(counts);
  if (moments.total <= 0) return result;

  density_curve& curve = result.emplace();
  curve.below = below;
  curve.above = above;
  curve.effective_samples = effective_samples(moments.total, moments.variance);
  const double spacing = grid_.axis(0).spacing;
  if (options_.rule == bandwidth_rule::fixed) {
    curve.bandwidth = options_.bandwidth;
  } else {
    const double scale = bandwidth_scale(counts, moments);
    const double in_nodes = options_.rule == bandwidth_rule::silverman
                                ? silverman_bandwidth(scale, curve.effective_samples)
                                : sheather_jones_bandwidth(counts, scale, moments.total);
    curve.bandwidth = std::max(in_nodes * spacing, min_bandwidth_in_price_steps * price_step_);
  }
  // Report the smoothing really done, which the node spacing bounds from below.
  curve.bandwidth = std::max(curve.bandwidth, spacing * std::sqrt(std::pow(kernel_width(0), 2) + binning_variance));
  for (float& count : counts) count *= static_cast<float>(1 / samples);
  smooth(counts, grid_.axis(0), curve);
  return result;
}

density_estimate density_estimator::solve(const sample_ring& ring) const noexcept {
  density_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  const std::optional<density_curve> density = curve(ring);
  if (!density) {
    if (result.status == status::ok) result.status = status::unresolved;
    return result;
  }
  const node_distribution distribution({density->masses.data(), density->size});
  const auto quantile = [&](double probability) -> std::optional<double> {
    if (probability <= density->below || probability >= 1 - density->above) return std::nullopt;
    return density->axis.value(distribution.quantile(probability - density->below));
  };
  set_quantiles(result, density->effective_samples, quantile);
  result.flags.set(flag::overflow, !result.q01 || !result.q99);

  const double newest_node = grid_.axis(0).node(ring.newest());
  const double rank = density->below + distribution.mass_below(density->axis.node(ring.newest()));
  const auto share = proportion::observed(std::min(rank, 1.0), density->effective_samples);
  result.percentile = between(100 * share.value, 100 * share.low, 100 * share.high);
  result.bandwidth = quantity{density->bandwidth};
  result.overflow = quantity{density->below + density->above};
  result.flags.set(flag::overflow, result.overflow->value > flagged_overflow);
  result.flags.set(flag::off_grid, newest_node < 0 || newest_node > nodes - 1);
  result.n = cursor_.samples(ring);
  return result;
}

}  // namespace tickfit
