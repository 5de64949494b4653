#include "tickfit/pairs/lagged_sums.hpp"

#include "tickfit/core/state_archive.hpp"
#include "window/block_array.hpp"

namespace tickfit {
namespace {

constexpr std::size_t lagged_reach = most_lagged_steps + 1;
using lag_array = Eigen::Array<double, lagged_reach, 1>;

auto as_lag_array(lag_values& values) noexcept {
  return lag_array::Map(values.data());
}

auto as_lag_array(const lag_values& values) noexcept {
  return lag_array::Map(values.data());
}

/// The sum of `count` products of the steps that start at `levels` and at `others`, each times its `counted`.
/// It reads on to a whole number of chunks, where `counted` must be 0. The first `plain` are known to be 1.
double sum_of_step_products(const double* levels, const double* others, const double* counted, std::size_t count,
                            std::size_t plain) noexcept {
  using chunk = Eigen::Array<double, 8, 1>;
  chunk sums = chunk::Zero();
  const auto products_at = [&](std::size_t i) -> chunk {
    return (chunk::Map(levels + i + 1) - chunk::Map(levels + i)) *
           (chunk::Map(others + i + 1) - chunk::Map(others + i));
  };
  std::size_t i = 0;
  for (; i + chunk::SizeAtCompileTime <= plain; i += chunk::SizeAtCompileTime) sums += products_at(i);
  for (; i < count; i += chunk::SizeAtCompileTime) sums += products_at(i) * chunk::Map(counted + i);
  return sums.sum();
}

}  // namespace

void lagged_sums::products::operator+=(const products& other) noexcept {
  if (other.count == 0) return;
  const double other_share = other.count / (count + other.count);
  level_level += other.level_level + count * other_share * (other.mean - mean) * (other.other_mean - other_mean);
  count += other.count;
  mean += (other.mean - mean) * other_share;
  other_mean += (other.other_mean - other_mean) * other_share;
  step_total += other.step_total;
  unbroken += other.unbroken;
  as_lag_array(step_step) += as_lag_array(other.step_step);
  as_lag_array(level_step) += as_lag_array(other.level_step);
  as_lag_array(step_level) += as_lag_array(other.step_level);
}

lagged_sums::products lagged_sums::products::operator+(const products& other) const noexcept {
  products sum = *this;
  sum += other;
  return sum;
}

lagged_sums::lagged_sums(std::size_t window, std::size_t legs)
    : legs_(legs), ring_(window, legs), sums_(legs * legs, {window, lagged_reach}),
      block_mask_(std::bit_ceil(window / block_size + 2) - 1), block_products_(sums_.size() * (block_mask_ + 1)) {}

/// Lagged factors from the window's first sample or before count as 0, which matters only to its first terms.
[[gnu::flatten]] lagged_sums::products lagged_sums::terms(std::size_t leg, std::size_t other, std::uint64_t first,
                                                          std::size_t count) const noexcept {
  const std::uint64_t last = first + count - 1;
  const std::size_t known = std::min<std::uint64_t>(count + most_lagged_steps, last - ring_.first());
  using padded = Eigen::Array<double, whole_vectors(lagged_reach), 1>;
  constexpr std::size_t width = padded::SizeAtCompileTime;
  std::array<double, block_size + width> lagged_levels;  // both newest first
  std::array<double, block_size + width> lagged_steps;
  for (std::size_t i = 0; i < known; i += width) {
    const std::uint64_t oldest = last - i - (width - 1);
    const double* const earlier = ring_.values(oldest - 1, other);
    const padded levels = padded::Map(earlier + 1).reverse() * padded::Map(leading_ones(known - i));
    padded::Map(&lagged_levels[i]) = levels;
    padded::Map(&lagged_steps[i]) = levels - padded::Map(earlier).reverse() * padded::Map(leading_ones(known - i));
  }
  for (std::size_t i = whole_vectors(known); i < count + width; i += width) {
    padded::Map(&lagged_levels[i]).setZero();
    padded::Map(&lagged_steps[i]).setZero();
  }
  if (*ring_.runs(last) < known) {
    for (std::size_t i = 0; i < known; ++i) lagged_steps[i] *= *ring_.runs(last - i) > 0 ? 1 : 0;
  }

  const double* const before = ring_.values(first - 1, leg);
  const block_array counted = unbroken(ring_, first, count, 0);
  block_array stepped = unbroken(ring_, first, count, 1);
  if (first == ring_.first()) stepped[0] = 0;
  const block_array steps = (block_array::Map(before + 1) - block_array::Map(before)) * stepped;
  padded step_step = padded::Zero();
  padded level_step = padded::Zero();
  padded step_level = padded::Zero();
  for (std::size_t i = 0; i < count; ++i) {
    const double step = steps[static_cast<Eigen::Index>(i)];
    step_step += step * padded::Map(&lagged_steps[count - 1 - i]);
    level_step += before[i] * padded::Map(&lagged_steps[count - 1 - i]);
    step_level += step * padded::Map(&lagged_levels[count - 1 - i]);
  }

  const double* const others = ring_.values(first, other);
  const block_array offsets = (block_array::Map(before + 1) - before[1]) * counted;
  const block_array other_offsets = (block_array::Map(others) - others[0]) * counted;
  const auto n = static_cast<double>(count);
  const double mean_offset = offsets.sum() / n;
  const double other_mean_offset = other_offsets.sum() / n;
  products sum{.count = n,
               .mean = before[1] + mean_offset,
               .other_mean = others[0] + other_mean_offset,
               .level_level = (offsets * other_offsets).sum() - n * mean_offset * other_mean_offset,
               .step_total = steps.sum(),
               .unbroken = stepped.sum()};
  as_lag_array(sum.step_step) = step_step.head<lagged_reach>();
  as_lag_array(sum.level_step) = level_step.head<lagged_reach>();
  as_lag_array(sum.step_level) = step_level.head<lagged_reach>();
  return sum;
}

double lagged_sums::step_products(std::size_t leg, std::size_t other, std::uint64_t first,
                                  std::uint64_t end) const noexcept {
  const std::size_t count = end - first;
  const double* const levels = ring_.values(first - 1, leg);
  const double* const others = ring_.values(first - 1, other);
  if (all_unbroken(ring_, first, count, 1))
    return sum_of_step_products(levels, others, leading_ones(count), count, count);
  return sum_of_step_products(levels, others, unbroken(ring_, first, count, 1).data(), count, 0);
}

void lagged_sums::advance() noexcept {
  const std::uint64_t complete = ring_.head() / block_size;
  if (complete == blocks_) return;
  for (std::size_t pair = 0; pair < sums_.size(); ++pair) {
    const std::size_t leg = pair / legs_;
    const std::size_t other = pair % legs_;
    sums_[pair].advance(ring_, [&](auto... range) { return terms(leg, other, range...); });
    for (std::uint64_t block = std::max(blocks_, ring_.first() / block_size); block < complete; ++block) {
      block_products_[pair * (block_mask_ + 1) + (block & block_mask_)] =
          step_products(leg, other, block * block_size, (block + 1) * block_size);
    }
  }
  blocks_ = complete;
}

void lagged_sums::clear() noexcept {
  ring_.clear();
  for (sliding_sum<products>& sum : sums_) sum.clear();
  blocks_ = 0;
}

void lagged_sums::total(totals out) const noexcept {
  for (std::size_t pair = 0; pair < sums_.size(); ++pair) {
    const auto of_pair = [&](auto... range) { return terms(pair / legs_, pair % legs_, range...); };
    // The window's first terms lack some lags, and are not in the sliding sum. They go with the terms that follow them.
    const auto [older, newer, whole_first, whole_end] = sums_[pair].held(ring_);
    const std::size_t before_whole = whole_first - ring_.first();
    products& sum = out[pair];
    sum = of_pair(ring_.first(), std::min(before_whole, block_size));
    if (before_whole > block_size) sum += of_pair(ring_.first() + block_size, before_whole - block_size);
    if (older != nullptr) sum += *older;
    sum += *newer;
    if (whole_end < ring_.head()) sum += of_pair(whole_end, ring_.head() - whole_end);
  }
}

spread_sums lagged_sums::spread(totals all, const leg_values& weights) const noexcept {
  spread_sums sums;
  sums.points = ring_.size();
  const std::uint64_t last_start = ring_.head() - 1 - lagged_reach;
  for (std::size_t leg = 0; leg < legs_; ++leg) {
    const products& own = all[leg * legs_ + leg];
    sums.mean += weights[leg] * own.mean;
    sums.step_total += weights[leg] * own.step_total;
    const double* const oldest = ring_.values(ring_.first(), leg);
    const double* const newest = ring_.values(last_start, leg);
    for (std::size_t i = 0; i < lagged_reach; ++i) {
      const std::size_t back = lagged_reach - i;
      sums.forward.levels[i] += weights[leg] * (oldest[i] - own.mean);
      sums.backward.levels[i] += weights[leg] * (newest[back] - own.mean);
      if (ring_.runs(ring_.first())[i + 1] > 0) sums.forward.steps[i] += weights[leg] * (oldest[i + 1] - oldest[i]);
      if (ring_.runs(last_start)[back] > 0) sums.backward.steps[i] += weights[leg] * (newest[back - 1] - newest[back]);
    }
    for (std::size_t other = 0; other < legs_; ++other) {
      const products& pair = all[leg * legs_ + other];
      const double weight = weights[leg] * weights[other];
      sums.level_level += weight * pair.level_level;
      as_lag_array(sums.step_step) += weight * as_lag_array(pair.step_step);
      as_lag_array(sums.forward.level_step) += weight * as_lag_array(pair.level_step);
      as_lag_array(sums.backward.level_step) -= weight * as_lag_array(pair.step_level);
    }
  }
  // Each lag leaves one more step out of the sum that the mean multiplies.
  double forward_total = sums.step_total;
  double backward_total = -sums.step_total;
  for (std::size_t lag = 0; lag < lagged_reach; ++lag) {
    sums.forward.level_step[lag] -= sums.mean * forward_total;
    sums.backward.level_step[lag] -= sums.mean * backward_total;
    forward_total += sums.backward.steps[lag];
    backward_total += sums.forward.steps[lag];
  }
  return sums;
}

double lagged_sums::squared_steps(const leg_values& weights, std::uint64_t first, std::uint64_t end) const noexcept {
  const std::uint64_t blocks_from = std::min((first + block_size - 1) / block_size * block_size, end);
  const std::uint64_t blocks_to = std::max(end / block_size * block_size, blocks_from);
  double total = 0;
  for (std::size_t leg = 0; leg < legs_; ++leg) {
    for (std::size_t other = 0; other <= leg; ++other) {
      const double* const blocks = &block_products_[(leg * legs_ + other) * (block_mask_ + 1)];
      double sum = 0;
      if (end - first <= block_size) {
        sum = step_products(leg, other, first, end);
      } else {
        sum = step_products(leg, other, first, blocks_from) + step_products(leg, other, blocks_to, end);
        for (std::uint64_t at = blocks_from; at < blocks_to; at += block_size)
          sum += blocks[(at / block_size) & block_mask_];
      }
      total += (other == leg ? 1 : 2) * weights[leg] * weights[other] * sum;
    }
  }
  return total;
}

[[gnu::flatten]] double lagged_sums::dispersion(const leg_values& weights) const noexcept {
  constexpr std::size_t most_parts = 16;
  constexpr std::size_t least_part = 15;
  const std::size_t steps = ring_.size() - 1;
  const std::size_t parts = std::clamp<std::size_t>(steps / least_part, 1, most_parts);
  const std::size_t shorter = steps / parts;
  const std::size_t longer_parts = steps % parts;
  // The usual window of bars needs no sums of blocks, pairs of legs or masks for breaks.
  const bool is_plain = legs_ == 1 && shorter < block_size && all_unbroken(ring_, ring_.first() + 1, steps, 1);
  using part_array = Eigen::Array<double, most_parts, 1>;
  part_array squares = part_array::Zero();
  part_array lengths = part_array::Ones();
  std::uint64_t first = ring_.first() + 1;
  for (std::size_t part = 0; part < parts; ++part) {
    const std::size_t length = shorter + (part < longer_parts ? 1 : 0);
    const double* const levels = ring_.values(first - 1);
    squares[static_cast<Eigen::Index>(part)] =
        is_plain ? weights[0] * weights[0] * sum_of_step_products(levels, levels, leading_ones(length), length, length)
                 : squared_steps(weights, first, first + length);
    lengths[static_cast<Eigen::Index>(part)] = static_cast<double>(length);
    first += length;
  }
  const part_array variances = squares / lengths;
  return static_cast<double>(parts) * (variances / variances.sum()).square().sum();
}

void lagged_sums::exchange_state(state_archive& archive) {
  archive.fixed(std::span{sums_});
  archive.fixed(std::span{block_products_});
  archive(ring_, blocks_);
}

}  // namespace tickfit
