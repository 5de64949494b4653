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

std::size_t lag_ladder::rungs(const sample_ring& ring) noexcept {
  return bearable_lags(ring.size());
}

const lag_table& lag_ladder::table(const sample_ring& ring, std::size_t rung) const noexcept {
  tables_[rung].catch_up(ring);
  return tables_[rung];
}

std::span<const lag_table> lag_ladder::tables(const sample_ring& ring) const noexcept {
  const auto borne = std::span{tables_}.first(rungs(ring));
  for (const lag_table& each : borne) each.catch_up(ring);
  return borne;
}

void lag_ladder::advance(const sample_ring& ring) noexcept {
  using enum lag_table::placement;
  if (!clock_.completes_block(ring)) return;
  const bool rested = schedule_.rested(ring);
  const bool outgrown = schedule_.outgrown(ring);
  const auto place_if_due = [&] {
    const bool due = outgrown || (rested && level_watch_.stale());
    if (due) place_rows(ring);
    return due;
  };
  const bool rows_moved =
      level_cursor_.advance(ring, [&](auto... terms) { watch_levels(ring, terms...); }, place_if_due);
  const lag_table::placement policy = outgrown ? all : rows_moved ? rows : rested ? stale_columns : nothing;
  for (lag_table& each : tables_) {
    const bool moved = each.advance(ring, levels_, policy);
    if (moved) schedule_.note_one_placed(ring);
  }
}

void lag_ladder::rebuild(const sample_ring& ring) noexcept {
  clock_.reset(ring);
  place_rows(ring);
  level_cursor_.rebuild(ring, [&](auto... terms) { watch_levels(ring, terms...); });
  for (lag_table& each : tables_) each.rebuild(ring, levels_);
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
  archive(levels_, level_watch_, level_cursor_, schedule_, clock_);
}

}  // namespace tickfit
