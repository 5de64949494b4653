#include "tickfit/diffusion/lag_ladder.hpp"

#include "tickfit/core/state_archive.hpp"

#include <algorithm>

namespace tickfit {
namespace {

std::size_t bearable_lags(std::size_t samples) noexcept {
  std::size_t count = 0;
  for (std::size_t lag = 1; lag <= std::min(lag_ladder::max_lag, samples / min_samples_per_lag); lag *= lag_ratio)
    ++count;
  return count;
}

}  // namespace

lag_ladder::lag_ladder(const window_options& options) {
  tables_.reserve(bearable_lags(options.window));
  for (std::size_t lag = 1; tables_.size() < bearable_lags(options.window); lag *= lag_ratio) tables_.emplace_back(lag);
}

std::span<const lag_table> lag_ladder::tables(const sample_ring& ring) const noexcept {
  return std::span{tables_}.first(bearable_lags(ring.size()));
}

void lag_ladder::advance(const sample_ring& ring) noexcept {
  using enum lag_table::placement;
  const bool rested = schedule_.rested(ring);
  const auto place_if_due = [&] {
    const bool due = schedule_.outgrown(ring) || (rested && level_watch_.stale());
    if (due) place_rows(ring);
    return due;
  };
  const bool rows_moved =
      level_cursor_.advance(ring, [&](auto... terms) { watch_levels(ring, terms...); }, place_if_due);
  const lag_table::placement policy = rows_moved ? always : rested ? if_stale : never;
  for (lag_table& table : tables_) {
    const bool moved = table.advance(ring, levels_, policy);
    if (moved) schedule_.note_one_placed(ring);
  }
}

void lag_ladder::rebuild(const sample_ring& ring) noexcept {
  place_rows(ring);
  level_cursor_.rebuild(ring, [&](auto... terms) { watch_levels(ring, terms...); });
  for (lag_table& table : tables_) table.rebuild(ring, levels_);
}

void lag_ladder::place_rows(const sample_ring& ring) noexcept {
  constexpr double tolerance = 1.41;  // rows only group the pairs, so they may fit loosely
  levels_ = robust_scale::of_levels(ring);
  level_watch_ = scale_watch(levels_, tolerance, 0);
  schedule_.note_all_placed(ring);
}

void lag_ladder::watch_levels(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept {
  std::array<std::int32_t, block_size> signs;
  signs.fill(sign);
  level_watch_.add(ring.values(first), signs.data(), count);
}

void lag_ladder::exchange_state(state_archive& archive) {
  archive.fixed(std::span{tables_});
  archive(levels_, level_watch_, level_cursor_, schedule_);
}

}  // namespace tickfit
