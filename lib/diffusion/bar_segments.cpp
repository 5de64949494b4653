#include "diffusion/bar_segments.hpp"

#include "tickfit/core/state_archive.hpp"
#include "window/block_array.hpp"

#include <numbers>

namespace tickfit {
namespace {

bool starts_bar_segment(const sample_marks& marks) noexcept {
  return marks.after_night || marks.after_gap;
}

/// The bias of the persistence when a mean is fitted to every `length` steps (Nickell 1981).
double segment_bias(double persistence, double length) noexcept {
  constexpr double near_unit_root = 1e-3;
  const double decay = 1 - persistence;
  if (decay * length < near_unit_root) return -3 / (length + 1);
  const double share = 1 - (1 - std::pow(persistence, length)) / (length * decay);
  return -(1 + persistence) * share / (length - 1 - 2 * persistence * share / decay);
}

/// The rate at which least squares is expected to give `persistence`, with its interval.
quantity rate_before_bias(double persistence, double error, double length) noexcept {
  constexpr int iterations = 8;
  constexpr double least_persistence = 0.01;
  const Eigen::Array3d seen{persistence, persistence + z_95 * error, persistence - z_95 * error};
  Eigen::Array3d roots = seen.max(least_persistence).min(1);
  // The three take turns, so that the processor overlaps their powers.
  for (int i = 0; i < iterations; ++i) {
    for (Eigen::Index k = 0; k < roots.size(); ++k)
      roots[k] = std::clamp(seen[k] - segment_bias(roots[k], length), least_persistence, 1.0);
  }
  return {std::log(1 / roots[0]), error, std::log(1 / roots[1]), std::log(1 / roots[2])};
}

}  // namespace

bar_segments::within bar_segments::within::of(const step_moments& segment) noexcept {
  const double count = segment.count;
  if (count < 2) return {};
  return {1, count, count * count, segment.level_level, segment.level_step, segment.step_step};
}

bar_segments::within bar_segments::within::operator+(const within& other) const noexcept {
  return {segments + other.segments,       count + other.count,           count_count + other.count_count,
          level_level + other.level_level, level_step + other.level_step, step_step + other.step_step};
}

bar_segments::stretch bar_segments::stretch::operator+(const stretch& other) const noexcept {
  stretch sum{.is_cut = is_cut || other.is_cut,
              .has_night = has_night || other.has_night,
              .largest_leap = std::max(largest_leap, other.largest_leap),
              .step_previous = step_previous + other.step_previous,
              .oldest = oldest,
              .whole = whole + other.whole,
              .newest = other.newest};
  if (!other.is_cut) {
    sum.newest = newest + other.newest;
  } else if (is_cut) {
    sum.whole = sum.whole + within::of(newest + other.oldest);
  } else {
    sum.oldest = newest + other.oldest;
  }
  return sum;
}

bar_segments::stretch bar_segments::terms(const sample_ring& cleaned, std::uint64_t first,
                                          std::size_t count) const noexcept {
  const double* const values = cleaned.values(first - 2);
  const block_array steps = block_array::Map(values + 2) - block_array::Map(values + 1);
  const block_array counted = unbroken(cleaned, first, count, 1);
  block_array chained = unbroken(cleaned, first, count, 2);
  const auto piece = [&](Eigen::Index from, Eigen::Index to) {
    block_array mask = block_array::Zero();
    mask.segment(from, to - from) = counted.segment(from, to - from);
    stretch made;
    made.newest = step_moments::of(block_at(values + 1), block_at(values + 2), block_at(mask.data()));
    return made;
  };
  const auto end = static_cast<Eigen::Index>(count);
  stretch sum;
  Eigen::Index from = 0;
  for (std::uint64_t index = first - 1; index < std::min(first + count, last_cut_ + 1); ++index) {
    const sample_marks marks = cleaned.marks(index);
    if (!starts_bar_segment(marks)) continue;
    const auto next = static_cast<Eigen::Index>(index + 1 - first);
    if (next < end) chained[next] = 0;
    if (next == 0) continue;
    chained[next - 1] = 0;
    stretch cut;
    cut.is_cut = true;
    cut.has_night = marks.after_night;
    cut.largest_leap = std::abs(steps[next - 1]);
    sum = sum + piece(from, next - 1) + cut;
    from = next;
  }
  sum = sum + piece(from, end);
  sum.step_previous = (steps * (block_array::Map(values + 1) - block_array::Map(values)) * chained).sum();
  return sum;
}

void bar_segments::advance(const sample_ring& cleaned) noexcept {
  for (seen_ = std::max(seen_, cleaned.first()); seen_ < cleaned.head(); ++seen_) {
    if (starts_bar_segment(cleaned.marks(seen_))) last_cut_ = seen_;
  }
  sum_.advance(cleaned, [&](auto... range) { return terms(cleaned, range...); });
}

void bar_segments::clear() noexcept {
  sum_.clear();
  seen_ = last_cut_ = 0;
}

std::optional<segmented_reversion> bar_segments::solve(const sample_ring& cleaned) const noexcept {
  constexpr double least_leap_share = 0.1;  // of the other steps' squares
  constexpr double few_segments = 4;
  constexpr double least_length = 3;
  constexpr double steps_in_a_gap = 4;
  // On a random walk the estimate scatters √1.7 times as much as least squares says (Harris and Tzavalis 1999).
  constexpr double unit_root_inflation = 1.3;
  if (last_cut_ <= cleaned.first()) return std::nullopt;
  const stretch total = sum_.total(cleaned, [&](auto... range) { return terms(cleaned, range...); });
  const within sums = within::of(total.oldest) + total.whole + within::of(total.newest);
  const double leap_share = total.largest_leap * total.largest_leap / sums.step_step;
  // Many leaps are a heavy tail, unless one outweighs all the other steps.
  if (!total.has_night && leap_share < (sums.segments <= few_segments ? least_leap_share : 1)) return std::nullopt;
  const double length = sums.count_count / sums.count;  // long segments weigh most
  const double slope = sums.level_step / sums.level_level;
  const double noise = (sums.step_step - slope * sums.level_step) / (sums.count - sums.segments - 1);
  const double plain_error = std::sqrt(noise / sums.level_level);
  if (!(length >= least_length && plain_error > 0 && std::isfinite(plain_error))) return std::nullopt;

  const double error = unit_root_inflation * plain_error;
  const double persistence = 1 + slope + 2 / sums.count;  // the last term is the bias that remains with known means
  segmented_reversion result;
  result.rate = rate_before_bias(persistence, error, length);
  result.score = (persistence - 1 - segment_bias(1, length)) / error;
  result.p_value = std::erfc(-result.score / std::numbers::sqrt2) / 2;
  const double decay = -std::expm1(-result.rate.value);
  const double mean_square = sums.step_step / (sums.count - sums.segments);
  result.has_gap = total.largest_leap > steps_in_a_gap * std::sqrt(mean_square);
  result.noisy = total.step_previous / sums.count / mean_square < -decay / 2 - 2 / std::sqrt(sums.count);
  if (const step_moments& newest = total.newest; decay > 0 && newest.count > 0)
    result.mean =
        quantity::symmetric(newest.mean_level + newest.mean_step / decay, std::sqrt(noise / newest.count) / decay);
  return result;
}

void bar_segments::exchange_state(state_archive& archive) {
  archive(sum_, seen_, last_cut_);
}

}  // namespace tickfit
