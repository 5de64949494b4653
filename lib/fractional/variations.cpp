#include "tickfit/fractional/variations.hpp"

#include "numeric/order_statistics.hpp"
#include "tickfit/core/state_archive.hpp"
#include "window/block_array.hpp"

#include <bit>

namespace tickfit {

print_mask::print_mask(std::size_t window, std::size_t coordinate)
    : coordinate_(coordinate), mask_(std::bit_ceil(window + block_size) - 1), runs_(mask_ + 1 + block_size) {}

void print_mask::restart(const sample_ring& ring) noexcept {
  marked_ = ring.first();
  runs_[(marked_ - 1) & mask_] = 0;
  first_count_ = 0;
}

bool print_mask::ordinary(double bend) noexcept {
  constexpr double median_in_deviations = 0.6745;
  constexpr double deviation_in_means = 1.2533;
  constexpr double clip = 3;
  constexpr double limit = 6;
  constexpr double memory = 64;
  if (first_count_ < first_bends_.size()) [[unlikely]] {
    if (bend > 0) first_bends_[first_count_++] = bend;
    if (first_count_ == first_bends_.size())
      scale_ = select_rank(first_bends_, first_bends_.size() / 2) / median_in_deviations;
    return false;
  }
  if (bend == 0) return true;
  const bool within = bend <= limit * scale_;
  scale_ += (deviation_in_means * std::min(bend, clip * scale_) - scale_) / memory;
  return within;
}

void print_mask::advance(const sample_ring& ring) noexcept {
  int run = runs_[(marked_ - 1) & mask_];
  for (; marked_ < ring.head(); ++marked_) {
    const int unbroken_steps = *ring.runs(marked_);
    const double* const last = ring.values(marked_ - 2, coordinate_);
    const bool clean = unbroken_steps < 2 || ordinary(std::abs((last[2] - last[1]) - (last[1] - last[0])));
    run = std::min({clean ? run + 1 : 1, unbroken_steps, UINT8_MAX});
    runs_[marked_ & mask_] = static_cast<std::uint8_t>(run);
  }
}

variation variation_sum::terms(const sample_ring& ring, const print_mask* mask, std::uint64_t first,
                               std::size_t count) const noexcept {
  const auto samples = [&](std::size_t back) { return block_array::Map(ring.values(first - back, coordinate_)); };
  block_array counted = unbroken(ring, first, count, kind_.span());
  if (mask != nullptr) {
    const std::uint8_t* const runs = mask->clean_runs(first);
    const auto span = static_cast<int>(kind_.span());
    for (int i = 0; i < static_cast<int>(block_size); ++i) counted[i] *= int{runs[i] >= span};
  }
  if (kind_.even_only) {
    for (int i = 1 - static_cast<int>(first % 2); i < static_cast<int>(block_size); i += 2) counted[i] = 0;
  }
  block_array differences = samples(0) - samples(kind_.lag);
  if (kind_.second_order) differences -= samples(kind_.lag) - samples(2 * kind_.lag);
  const block_array squares = (differences * counted).square();
  return {counted.sum(), static_cast<double>((squares > 0).count()), squares.sum(), squares.square().sum()};
}

void variation_sum::advance(const sample_ring& ring, const print_mask* mask) noexcept {
  sum_.advance(ring, [&](auto... range) { return terms(ring, mask, range...); });
}

variation variation_sum::total(const sample_ring& ring, const print_mask* mask) const noexcept {
  return sum_.total(ring, [&](auto... range) { return terms(ring, mask, range...); });
}

step_moments level_sum::terms(const sample_ring& ring, const print_mask* mask, std::uint64_t first,
                              std::size_t count) const noexcept {
  block_array counted = unbroken(ring, first, count, 0);
  if (mask != nullptr) {
    const std::uint8_t* const runs = mask->clean_runs(first);
    for (int i = 0; i < static_cast<int>(block_size); ++i) counted[i] *= int{runs[i] >= 2};
  }
  const auto levels = block_at(ring.values(first, coordinate_));
  return step_moments::of(levels, levels, block_at(counted.data()));
}

void level_sum::advance(const sample_ring& ring, const print_mask* mask) noexcept {
  sum_.advance(ring, [&](auto... range) { return terms(ring, mask, range...); });
}

step_moments level_sum::total(const sample_ring& ring, const print_mask* mask) const noexcept {
  return sum_.total(ring, [&](auto... range) { return terms(ring, mask, range...); });
}

void level_sum::exchange_state(state_archive& archive) {
  archive(sum_);
}

void print_mask::exchange_state(state_archive& archive) {
  archive.fixed(std::span{runs_});
  archive(marked_, first_bends_, first_count_, scale_);
}

void variation_sum::exchange_state(state_archive& archive) {
  archive(sum_);
}

}  // namespace tickfit
