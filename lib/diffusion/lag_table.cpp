#include "tickfit/diffusion/lag_table.hpp"

#include "numeric/order_statistics.hpp"
#include "numeric/prefetch.hpp"
#include "numeric/widest_vectors.hpp"

#include <algorithm>
#include <cmath>

namespace tickfit {
namespace {

constexpr double row_width_in_scales = 0.4;
constexpr double level_quanta_per_column = 64;

double clamped(double value, double low, double high) noexcept {
  const double raised = value > low ? value : low;
  return raised < high ? raised : high;
}

}  // namespace

/// The increments of some terms, each with the sign that it counts by: 0 across a break, and past the last term.
struct lag_table::increment_block {
  increment_block(const lag_table& table, const sample_ring& ring, std::uint64_t first, std::size_t count,
                  int sign) noexcept
      : padded(count == 1 ? 1 : whole_vectors(count)) {
    const double* const ends = ring.values(first);
    const double* const starts = ring.values(first - table.lag_);
    const std::uint16_t* const runs = ring.runs(first);
    const auto needed_run = static_cast<std::int32_t>(table.reach());
    const auto terms = static_cast<std::int32_t>(count);
    for (std::int32_t i = 0; i < static_cast<std::int32_t>(padded); ++i)
      signs.data()[i] = (int{runs[i] >= needed_run} & int{i < terms}) * sign;
    for (std::size_t i = 0; i < padded; ++i) values[i] = ends[i] - starts[i];
  }

  std::size_t padded;  // A solve at every sample brings one term, which is not worth a vector.
  std::array<double, block_size> values;
  std::array<std::int32_t, block_size> signs;
};

void lag_table::binned_pairs::clear() noexcept {
  pairs = zeros = 0;
  level_sums.fill(0);
  cells.fill(0);
}

auto lag_table::binning(const sample_ring& ring) const noexcept {
  return [this, &ring](auto... terms) { with_widest_vectors([&](auto) { this->bin(ring, terms...); }); };
}

bool lag_table::advance(const sample_ring& ring, const robust_scale& levels, placement policy) noexcept {
  const auto place_if_due = [&] {
    const bool due = policy == placement::all || (policy != placement::nothing && watch_.stale());
    if (due || policy == placement::rows) levels_ = levels;
    if (due) place_columns(ring);
    return due;
  };
  const bool columns_moved = watch_cursor_.advance(ring, [&](auto... terms) { watch(ring, terms...); }, place_if_due);
  const bool moved = columns_moved || policy == placement::rows;

  // Sliding bins each sample twice, so after half a window it has cost as much as binning afresh.
  const bool is_unread = ring.head() - binned_.read_at > ring.window() / 2;
  const bool refills_at_once = ring.window() <= window_cursor::refill_budget;
  binned_.is_dormant = binned_.is_dormant || (refills_at_once && (moved || is_unread));
  if (binned_.is_dormant) return moved;
  const auto clear_if_moved = [&] {
    if (moved) binned_.clear();
    return moved;
  };
  return binned_.cursor.advance(ring, binning(ring), clear_if_moved);
}

void lag_table::rebuild(const sample_ring& ring, const robust_scale& levels) noexcept {
  levels_ = levels;
  place_columns(ring);
  watch_cursor_.rebuild(ring, [&](auto... terms) { watch(ring, terms...); });
  binned_.is_dormant = true;
  if (ring.window() > window_cursor::refill_budget) catch_up(ring);
}

void lag_table::catch_up(const sample_ring& ring) const noexcept {
  prefetch_whole(binned_);
  if (binned_.is_dormant) {
    binned_.clear();
    binned_.cursor.rebuild(ring, binning(ring));
  } else {
    binned_.cursor.slide(ring, binning(ring));
  }
  binned_.is_dormant = false;
  binned_.read_at = ring.head();
}

void lag_table::place_columns(const sample_ring& ring) noexcept {
  std::array<double, max_scale_picks> buffer;
  const std::size_t pairs = ring.size() - std::min(lag_, ring.size());
  const std::size_t picks = std::min(buffer.size(), pairs);
  std::size_t count = 0;
  for (std::size_t i = 0; i < picks; ++i) {
    const std::uint64_t start = ring.first() + stride_pick(i, picks, pairs);
    buffer[count] = *ring.values(start + lag_) - *ring.values(start);
    count += static_cast<std::size_t>(*ring.runs(start + lag_) >= lag_);
  }
  noise_ = std::abs(levels_.centre) * 0x1p-48 + levels_.scale * 0x1p-30;
  increments_ = robust_scale::of({buffer.data(), count}, noise_);
  watch_ = scale_watch(increments_, scale_tolerance, noise_);
}

void lag_table::watch(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept {
  with_widest_vectors([&](auto) {
    const increment_block block(*this, ring, first, count, sign);
    watch_.add(block.values.data(), block.signs.data(), block.padded);
  });
}

void lag_table::bin(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) const noexcept {
  const double* const starts = ring.values(first - lag_);
  const double* const instruments = ring.values(first - reach());
  const auto& [padded, increments, signs] = increment_block(*this, ring, first, count, sign);
  std::int32_t pairs = 0;
  std::int32_t zeros = 0;
  for (std::size_t i = 0; i < padded; ++i) {
    pairs += signs[i];
    zeros += signs[i] * static_cast<std::int32_t>(std::abs(increments[i]) <= noise_ ? 1.0 : 0.0);
  }
  binned_.pairs += pairs;
  binned_.zeros += zeros;
  if (column_width() == 0) return;

  constexpr double last_place = (columns - 1) * pair_weight - 1;
  constexpr double max_level = 0x1p30;
  const double per_column = 1 / column_width();
  const double per_row = 1 / (row_width_in_scales * levels_.scale);
  const double gate = middle_column * column_width();
  const double level_centre = levels_.centre;
  const double drift = increments_.centre;
  const double instrument_drift = drift * static_cast<double>(instrument_lag(lag_)) / static_cast<double>(lag_);
  std::array<std::int32_t, block_size> cell;
  std::array<std::int32_t, block_size> lower_weight;
  std::array<std::int32_t, block_size> upper_weight;
  std::array<std::int32_t, block_size> level;
  for (std::size_t i = 0; i < padded; ++i) {
    const double increment = increments[i] - drift;
    const double lead_in = starts[i] - instruments[i] - instrument_drift;
    const double wildest = std::max(std::abs(increment), std::abs(lead_in));
    const std::int32_t weight = signs[i] * static_cast<std::int32_t>(wildest < gate ? 1.0 : 0.0);
    const auto row =
        static_cast<std::int32_t>(clamped((instruments[i] - level_centre) * per_row + rows / 2.0, 0, rows - 1));
    const auto place = static_cast<std::int32_t>(
        clamped(increment * (per_column * pair_weight) + (middle_column * pair_weight + 0.5), 0, last_place));
    const double quanta = (starts[i] - level_centre) * (per_column * level_quanta_per_column);
    cell[i] = place / pair_weight * std::int32_t{rows} + row;
    upper_weight[i] = weight * (place & (pair_weight - 1));
    lower_weight[i] = weight * pair_weight - upper_weight[i];
    level[i] = weight * static_cast<std::int32_t>(clamped(quanta + std::copysign(0.5, quanta), -max_level, max_level));
  }
  const auto add_terms = [&](auto level_sums_for) {
    for (std::size_t i = 0; i < count; ++i) {
      const auto at = static_cast<std::size_t>(cell[i]);
      binned_.cells[at] += lower_weight[i];
      binned_.cells[at + rows] += upper_weight[i];
      level_sums_for(i)[at % rows] += level[i];
    }
  };
  if (count < block_size / 4) {
    add_terms([this](std::size_t /*term*/) { return binned_.level_sums.data(); });
    return;
  }
  // Neighbouring terms mostly share a row, so they take turns among several sums, and do not wait for each other.
  std::array<std::array<std::int64_t, rows>, 4> parts{};
  add_terms([&parts](std::size_t term) { return parts[term % parts.size()].data(); });
  for (const auto& part : parts)
    std::ranges::transform(part, binned_.level_sums, binned_.level_sums.begin(), std::plus{});
}

double lag_table::row_mean(std::size_t row, double pairs) const noexcept {
  return static_cast<double>(binned_.level_sums[row]) / (level_quanta_per_column * pairs);
}

double lag_table::zero_share() const noexcept {
  return binned_.pairs > 0 ? static_cast<double>(binned_.zeros) / binned_.pairs : 1;
}

}  // namespace tickfit
