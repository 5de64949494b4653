#include "tickfit/density/transition_table.hpp"

#include "density/grid_placement.hpp"
#include "numeric/prefetch.hpp"
#include "numeric/widest_vectors.hpp"
#include "tickfit/core/state_archive.hpp"

#include <cmath>
#include <numeric>

namespace tickfit {

transition_table::transition_table(const window_options& window, bool scaled, const step_scales* shared)
    : shared_scales_(scaled ? shared : nullptr), level_lag_(window.averaged ? 2 : 1), grid_(window.window) {
  if (scaled && shared == nullptr) own_scales_.emplace(window.window);
}

void transition_table::advance(const sample_ring& ring) noexcept {
  // The levels fill the middle half of their axis.
  prefetch(std::span{grid_.cells()}.subspan(nodes * nodes / 4, nodes * nodes / 2));
  prefetch_whole(sums_);
  if (own_scales_) own_scales_->advance(ring);
  cursor_.advance(
      ring, [&](auto... terms) { bin(ring, terms...); },
      [&] { return review_due(ring, reviewed_, grid_.axis(0), nodes) && place_grid(ring, price_step_ == 0); });
}

void transition_table::rebuild(const sample_ring& ring) noexcept {
  if (own_scales_) own_scales_->rebuild(ring);
  place_grid(ring, true);
  cursor_.rebuild(ring, [&](auto... terms) { bin(ring, terms...); });
}

bool transition_table::place_grid(const sample_ring& ring, bool always_move) noexcept {
  constexpr double step_resolution = 0.05;  // keeps the axis open when all moves are alike
  const window_picks window(ring);
  reviewed_ = ring.head();
  price_step_ = window.levels().resolution;

  const double typical = window.typical_move(ring);
  const bool unit_drifted = typical > unit_tolerance * typical_move_ || typical * unit_tolerance < typical_move_;
  const bool move = always_move || (typical > 0 && unit_drifted);
  if (move && typical > 0) typical_move_ = std::max(typical, least_scale);

  // Scaled steps cost the most to review, and change the least.
  constexpr std::size_t step_reviews_per_window = 4;
  const bool levels_served = !move && still_serves(grid_.axis(0), window.levels(), nodes);
  if (levels_served && ring.head() - steps_reviewed_ < ring.size() / step_reviews_per_window) return false;
  steps_reviewed_ = ring.head();
  std::array<double, window_picks::max_picks> scaled_steps{};
  std::size_t count = 0;
  for (const std::uint64_t index : window.moves()) {
    if (index < ring.first() + reach) continue;
    const double* const before = ring.values(index - 1);
    scaled_steps[count++] = (before[1] - before[0]) / scale(index);
  }
  const value_range steps = bulk_range({scaled_steps.data(), std::max<std::size_t>(count, 1)}, step_resolution);
  if (levels_served && still_serves(grid_.axis(1), steps, nodes)) return false;

  grid_.reset({axis_for(window.levels(), nodes), axis_for(steps, nodes)});
  moves_ = 0;
  sums_.fill({});
  return true;
}

step_scales::outlook transition_table::next() const noexcept {
  step_scales::outlook coming = scales() != nullptr ? scales()->next() : step_scales::outlook{typical_move_};
  coming.scale = std::max(coming.scale, least_scale);
  return coming;
}

void transition_table::bin(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept {
  with_widest_vectors([&](auto) {
    constexpr int max_quanta = 16 * quanta_per_move;
    const std::size_t padded = whole_vectors(count);
    std::array<double, block_size> divisors;
    divisors.fill(typical_move_);
    if (const step_scales* const forecast = scales()) {
      for (std::size_t i = 0; i < count; ++i) divisors[i] = forecast->at(first + i);
    }

    const double per_quantum = 1 / quantum();
    std::array<std::int32_t, block_size> quanta;
    const double* const levels = ring.values(first - 1);
    const std::uint16_t* const runs = ring.runs(first);
    const std::uint16_t level_lag = level_lag_;
    std::array<double, block_size> scaled_steps;
    std::array<std::int32_t, block_size> pair_signs;
    std::array<std::int32_t, block_size> move_signs;
    for (std::size_t i = 0; i < padded; ++i) {
      const double step = levels[i + 1] - levels[i];
      scaled_steps[i] = step / divisors[i];
      const double clamped = std::min(std::max(step * per_quantum, double{-max_quanta}), double{max_quanta});
      quanta[i] = static_cast<int>(clamped + (max_quanta + 0.5)) - max_quanta;
      pair_signs[i] = runs[i] >= level_lag ? sign : 0;
      move_signs[i] = static_cast<int>(step != 0 ? 1.0 : 0.0) * pair_signs[i];
    }
    std::array<grid_type::position, block_size> rows;
    std::array<grid_type::position, block_size> columns;
    grid_.locate(0, ring.values(first - level_lag), padded, rows.data());
    grid_.locate(1, scaled_steps.data(), padded, columns.data());
    grid_.add({rows.data(), columns.data()}, count, [&move_signs](std::size_t i) { return move_signs[i]; });

    moves_ += std::accumulate(move_signs.data(), move_signs.data() + count, 0);
    add_powers(rows.data(), quanta.data(), pair_signs.data(), count);
  });
}

void transition_table::add_powers(const grid_type::position* rows, const std::int32_t* quanta,
                                  const std::int32_t* signs, std::size_t count) noexcept {
  constexpr std::int32_t coarse = coarse_quantum * coarse_quantum;
  constexpr std::size_t powers = std::tuple_size_v<step_sums>;
  const std::int32_t whole = grid_.node_positions();
  // Each pair's terms for its two nodes are laid out as the sums are, so that adding them vectorises.
  // The two nodes are listed apart, as one wide addition would partly overlap the last and wait for it.
  std::array<std::int32_t, block_size> lower_nodes;
  std::array<std::int32_t, block_size> upper_nodes;
  std::array<std::array<std::int32_t, 2 * powers>, block_size> terms;
  const std::size_t padded = whole_vectors(count);
  for (std::size_t i = 0; i < padded; ++i) {
    const auto [node, fraction] = grid_.split(rows[i]);
    const std::int32_t upper = signs[i] * fraction;
    const std::int32_t lower = signs[i] * whole - upper;
    const std::int32_t square = quanta[i] * quanta[i];
    const std::int32_t coarse_square = (square + coarse / 2) / coarse;
    const std::int32_t fourth = coarse_square * coarse_square;
    lower_nodes[i] = node;
    upper_nodes[i] = node + 1;
    terms[i] = {lower, lower * quanta[i], lower * square, lower * fourth,
                upper, upper * quanta[i], upper * square, upper * fourth};
  }
  for (std::size_t i = 0; i < count; ++i) {
    step_sums& lower = sums_.data()[lower_nodes[i]];
    for (std::size_t k = 0; k < powers; ++k) lower[k] += terms[i][k];
    step_sums& upper = sums_.data()[upper_nodes[i]];
    for (std::size_t k = 0; k < powers; ++k) upper[k] += terms[i][powers + k];
  }
}

std::int32_t transition_table::moves_from(std::size_t level_node) const noexcept {
  const auto cells = std::span{grid_.cells()}.subspan(level_node * nodes).first<nodes>();
  const int bits = std::countr_zero(static_cast<std::uint32_t>(grid_.node_positions()));
  return static_cast<std::int32_t>(std::accumulate(cells.begin(), cells.end(), 0U) >> bits);
}

void transition_table::exchange_state(state_archive& archive) {
  archive(own_scales_, typical_move_, price_step_, moves_, grid_, sums_, cursor_, reviewed_, steps_reviewed_);
}

}  // namespace tickfit
