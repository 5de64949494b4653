#include "tickfit/diffusion/lag_table.hpp"

#include "numeric/order_statistics.hpp"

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

bool lag_table::advance(const sample_ring& ring, const robust_scale& levels, placement policy) noexcept {
  const auto place_if_due = [&] {
    const bool due = policy == placement::always || (policy == placement::if_stale && watch_.stale());
    if (due) place_grid(ring, levels);
    return due;
  };
  return cursor_.advance(ring, [&](auto... terms) { bin(ring, terms...); }, place_if_due);
}

void lag_table::rebuild(const sample_ring& ring, const robust_scale& levels) noexcept {
  place_grid(ring, levels);
  cursor_.rebuild(ring, [&](auto... terms) { bin(ring, terms...); });
}

void lag_table::place_grid(const sample_ring& ring, const robust_scale& levels) noexcept {
  std::array<double, max_scale_picks> buffer;
  const std::size_t pairs = ring.size() - std::min(lag_, ring.size());
  const std::size_t picks = std::min(buffer.size(), pairs);
  std::size_t count = 0;
  for (std::size_t i = 0; i < picks; ++i) {
    const std::uint64_t start = ring.first() + stride_pick(i, picks, pairs);
    buffer[count] = *ring.values(start + lag_) - *ring.values(start);
    count += static_cast<std::size_t>(*ring.runs(start + lag_) >= lag_);
  }
  levels_ = levels;
  noise_ = std::abs(levels.centre) * 0x1p-48 + levels.scale * 0x1p-30;
  increments_ = robust_scale::of({buffer.data(), count}, noise_);
  watch_ = scale_watch(increments_, scale_tolerance, noise_);
  zeros_ = 0;
  level_sums_.fill(0);
  cells_.fill(0);
}

void lag_table::bin(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept {
  const double* const ends = ring.values(first);
  const double* const starts = ring.values(first - lag_);
  const double* const instruments = ring.values(first - reach());
  const std::uint16_t* const runs = ring.runs(first);

  std::array<double, block_size> increments;
  std::array<std::int32_t, block_size> signs;
  const auto needed_run = static_cast<std::int32_t>(reach());
  const std::size_t padded = count == 1 ? 1 : whole_vectors(count);  // A solve at every sample brings one.
  const auto terms = static_cast<std::int32_t>(count);
  for (std::int32_t i = 0; i < static_cast<std::int32_t>(padded); ++i)
    signs.data()[i] = (int{runs[i] >= needed_run} & int{i < terms}) * sign;
  std::int64_t zeros = 0;
  for (std::size_t i = 0; i < padded; ++i) {
    increments[i] = ends[i] - starts[i];
    const std::int64_t pair_sign = signs[i];
    zeros += std::abs(increments[i]) <= noise_ ? pair_sign : 0;
  }
  zeros_ += static_cast<int>(zeros);
  watch_.add(increments.data(), signs.data(), padded);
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
  for (std::size_t i = 0; i < count; ++i) {
    const auto at = static_cast<std::size_t>(cell[i]);
    cells_[at] += lower_weight[i];
    cells_[at + rows] += upper_weight[i];
    level_sums_[at % rows] += level[i];
  }
}

double lag_table::row_mean(std::size_t row, double pairs) const noexcept {
  return static_cast<double>(level_sums_[row]) / (level_quanta_per_column * pairs);
}

double lag_table::zero_share() const noexcept {
  return watch_.count() > 0 ? static_cast<double>(zeros_) / watch_.count() : 1;
}

}  // namespace tickfit
