#include "tickfit/diffusion/lag_ladder.hpp"

#include <algorithm>

namespace tickfit {
namespace {

std::size_t bearable_lags(std::size_t samples) noexcept {
  constexpr std::size_t min_samples_per_lag = 25;
  std::size_t count = 0;
  for (std::size_t lag = 1; lag <= std::min(lag_ladder::max_lag, samples / min_samples_per_lag);
       lag *= lag_ladder::lag_ratio)
    ++count;
  return count;
}

}  // namespace

lag_ladder::lag_ladder(std::size_t window) {
  tables_.reserve(bearable_lags(window));
  for (std::size_t lag = 1; tables_.size() < bearable_lags(window); lag *= lag_ratio) tables_.emplace_back(lag);
}

std::span<const lag_table> lag_ladder::tables(const sample_ring& ring) const noexcept {
  return std::span{tables_}.first(bearable_lags(ring.size()));
}

void lag_ladder::advance(const sample_ring& ring) noexcept {
  level_cursor_.slide(ring, [&](auto... terms) { watch_levels(ring, terms...); });
  for (lag_table& table : tables_) table.slide(ring);
  if (!clock_.completes_block(ring)) return;

  const bool rested = schedule_.rested(ring);
  if (schedule_.outgrown(ring) || (rested && level_watch_.stale())) {
    reframe_all(ring);
  } else if (rested) {
    for (lag_table& table : tables_) {
      if (!table.stale()) continue;
      table.reframe(ring, levels_);
      schedule_.note_one_framed(ring);
    }
  }
  refill(ring, window_cursor::refill_budget);
}

void lag_ladder::rebuild(const sample_ring& ring) noexcept {
  clock_.reset(ring);
  reframe_all(ring);
  refill(ring, window_cursor::unlimited);
}

void lag_ladder::reframe_all(const sample_ring& ring) noexcept {
  constexpr double tolerance = 1.41;  // rows only group the pairs, so they may fit loosely
  levels_ = frame::of_levels(ring);
  level_watch_ = frame_watch(levels_, tolerance, 0);
  level_cursor_.restart(ring);
  for (lag_table& table : tables_) table.reframe(ring, levels_);
  schedule_.note_all_framed(ring);
}

void lag_ladder::refill(const sample_ring& ring, std::uint64_t budget) noexcept {
  level_cursor_.refill(ring, budget, [&](auto... terms) { watch_levels(ring, terms...); });
  for (lag_table& table : tables_) table.refill(ring, budget);
}

void lag_ladder::watch_levels(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept {
  std::array<std::int32_t, block_size> signs;
  signs.fill(sign);
  level_watch_.add(ring.values(first), signs.data(), count);
}

}  // namespace tickfit
