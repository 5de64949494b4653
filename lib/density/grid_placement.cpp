#include "density/grid_placement.hpp"

#include "numeric/order_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tickfit {
namespace {

/// This many picks at each extreme are ignored: one bad print makes two wild steps.
constexpr std::size_t wild_picks = 2;

bool in_middle(const axis& current, double value, std::size_t nodes) noexcept {
  constexpr double margin = 1.0 / 16;
  const double share = current.node(value) / static_cast<double>(nodes - 1);
  return share >= margin && share <= 1 - margin;
}

double recent_median(const sample_ring& ring) noexcept {
  std::array<double, 5> recent{};
  const std::size_t count = std::min(recent.size(), ring.size());
  std::copy_n(ring.values(ring.head() - count), count, recent.begin());
  return select_rank({recent.data(), count}, count / 2);
}

/// Reorders `values` so that the returned span is their middle half, with the quartiles at its ends.
std::span<double> middle_half(std::span<double> values) noexcept {
  const std::size_t quarter = values.size() / 4;
  const std::size_t count = values.size() - 2 * quarter;
  select_rank(values, quarter);
  if (count > 1) select_rank(values.subspan(quarter + 1), count - 2);
  return values.subspan(quarter, count);
}

}  // namespace

value_range bulk_range(std::span<double> picks, double resolution, std::optional<double> also) noexcept {
  constexpr double fence_iqrs = 4;
  const auto middle = middle_half(picks);
  const double lower_quartile = middle.front();
  const double upper_quartile = middle.back();
  const std::size_t tail = picks.size() / 4 + 1;
  const std::size_t wild = std::min(wild_picks, tail - 1);
  double low = select_rank(picks.first(tail), wild);
  double high = select_rank(picks.last(tail), tail - 1 - wild);
  if (also) {
    low = std::min(low, *also);
    high = std::max(high, *also);
  }
  const double fence = fence_iqrs * std::max(upper_quartile - lower_quartile, resolution);
  return {std::max(low, lower_quartile - fence), std::min(high, upper_quartile + fence), resolution};
}

axis axis_for(const value_range& range, std::size_t nodes) noexcept {
  constexpr double finest_relative = 0x1p-40;
  constexpr double finest_absolute = 1e-150;
  constexpr double nodes_per_lattice_step = 4;
  const auto last = static_cast<double>(nodes - 1);
  const double middle = (range.low + range.high) / 2;
  const double spacing = std::max({2 * (range.high - range.low) / last, range.resolution / nodes_per_lattice_step,
                                   std::abs(middle) * finest_relative, finest_absolute});
  return {middle - spacing * last / 2, spacing};
}

bool still_serves(const axis& current, const value_range& range, std::size_t nodes) noexcept {
  constexpr double max_refinement = 0.5501;  // not a simple fraction, which prices on a lattice could tie with
  return in_middle(current, range.low, nodes) && in_middle(current, range.high, nodes) &&
         axis_for(range, nodes).spacing >= max_refinement * current.spacing;
}

bool has_aged(const sample_ring& ring, std::uint64_t since, std::size_t looks_per_window) noexcept {
  constexpr std::size_t fewest_looks_per_window = 4;
  const std::size_t worth_a_look = std::min(window_picks::max_picks, ring.size() / fewest_looks_per_window);
  return ring.head() - since >= std::max(worth_a_look, ring.size() / looks_per_window);
}

bool review_due(const sample_ring& ring, std::uint64_t reviewed, const axis& levels, std::size_t nodes) noexcept {
  constexpr std::size_t reviews_per_window = 16;
  return has_aged(ring, reviewed, reviews_per_window) || !in_middle(levels, ring.newest(), nodes);
}

window_picks::window_picks(const sample_ring& ring) noexcept {
  if (ring.size() == 0) return;
  find_moves(ring);
  std::array<double, max_picks> buffer;
  const double price_step = move_count_ > wild_picks ? select_rank(move_sizes(ring, buffer), wild_picks) : 0;
  const std::size_t picks = std::min(max_picks, ring.size());
  for (std::size_t i = 0; i < picks; ++i) buffer[i] = *ring.values(ring.first() + stride_pick(i, picks, ring.size()));
  levels_ = bulk_range({buffer.data(), picks}, price_step, recent_median(ring));
}

double window_picks::typical_move(const sample_ring& ring) const noexcept {
  if (move_count_ == 0) return 0;
  std::array<double, max_picks> buffer;
  const auto middle = middle_half(move_sizes(ring, buffer));
  return std::accumulate(middle.begin(), middle.end(), 0.0) / static_cast<double>(middle.size());
}

double window_picks::typical_move_of(const sample_ring& ring) noexcept {
  window_picks moves;
  moves.find_moves(ring);
  return moves.typical_move(ring);
}

void window_picks::find_moves(const sample_ring& ring) noexcept {
  const std::size_t steps = ring.size() - 1;
  const std::size_t picks = std::min(max_picks, steps);
  std::uint64_t next = ring.head();
  for (std::size_t i = picks; i-- > 0;) {
    const std::uint64_t from = ring.first() + 1 + stride_pick(i, picks, steps);
    const std::size_t length = std::min<std::uint64_t>(next - from, block_size);
    const double* const before = ring.values(from - 1);
    const std::uint16_t* const runs = ring.runs(from);
    std::size_t at = 0;
    while (at < length && (before[at + 1] == before[at] || runs[at] == 0)) ++at;
    if (at < length) moves_[move_count_++] = from + at;
    next = from;
  }
}

std::span<double> window_picks::move_sizes(const sample_ring& ring, std::span<double> buffer) const noexcept {
  std::ranges::transform(moves(), buffer.begin(), [&ring](std::uint64_t index) {
    const double* const before = ring.values(index - 1);
    return std::abs(before[1] - before[0]);
  });
  return buffer.first(move_count_);
}

}  // namespace tickfit
