#include "tickfit/window/window_levels.hpp"

#include "tickfit/core/state_archive.hpp"
#include "window/block_array.hpp"

namespace tickfit {

window_levels::moments window_levels::moments::operator+(const moments& other) const noexcept {
  if (count == 0) return other;
  const double other_share = other.count / (count + other.count);
  const double gap = other.mean - mean;
  return {count + other.count, mean + gap * other_share, scatter + other.scatter + count * other_share * gap * gap};
}

[[gnu::flatten]] window_levels::moments window_levels::terms(const sample_ring& ring, std::uint64_t first,
                                                             std::size_t count) noexcept {
  const double origin = *ring.values(first);
  const auto n = static_cast<double>(count);
  const block_array offsets = (block_array::Map(ring.values(first)) - origin) * unbroken(ring, first, count, 0);
  const double sum = offsets.sum();
  return {n, origin + sum / n, offsets.square().sum() - sum * sum / n};
}

void window_levels::advance(const sample_ring& ring) noexcept {
  sum_.advance(ring, [&](auto... range) { return terms(ring, range...); });
}

void window_levels::rebuild(const sample_ring& ring) noexcept {
  sum_.clear();
  advance(ring);
}

/// It runs at every row, so the ragged ends share one pass, about the mean of the whole blocks.
[[gnu::flatten]] double window_levels::newest_z(const sample_ring& ring) const noexcept {
  using chunk = Eigen::Array<double, 8, 1>;
  constexpr std::size_t width = chunk::SizeAtCompileTime;
  const sliding_sum<moments>::whole_blocks whole = sum_.held(ring);
  const moments middle = whole.older != nullptr ? *whole.older + *whole.newer : *whole.newer;
  const double origin = middle.count > 0 ? middle.mean : ring.newest();
  chunk sums = chunk::Zero();
  chunk squares = chunk::Zero();
  const auto add = [&](const double* values, const auto& counted) {
    const chunk offsets = (chunk::Map(values) - origin) * counted;
    sums += offsets;
    squares += offsets.square();
  };
  // The newest sample has just been stored, and a wide load of it would wait for that. So chunks end before it.
  const auto add_before = [&](std::uint64_t first, std::uint64_t end) {
    for (; end >= first + width; end -= width) add(ring.values(end - width), 1);
    if (end > first) add(ring.values(end - width), 1 - chunk::Map(leading_ones(width - (end - first))));
  };
  const std::uint64_t newest = ring.head() - 1;
  add_before(ring.first(), std::min(whole.first, newest));
  add_before(whole.end, newest);
  const double last = whole.first <= newest && newest < whole.end ? 0 : ring.newest() - origin;
  const double sum = sums.sum() + last;
  const auto count = static_cast<double>(ring.size());
  const double shift = sum / count;
  return z_of(ring.newest() - origin, {count, shift, middle.scatter + (squares.sum() + last * last) - sum * shift});
}

double window_levels::newest_z_afresh(const sample_ring& ring) noexcept {
  moments total;
  for (std::uint64_t first = ring.first(); first < ring.head(); first += block_size)
    total = total + terms(ring, first, std::min<std::uint64_t>(block_size, ring.head() - first));
  return z_of(ring.newest(), total);
}

double window_levels::z_of(double level, const moments& total) noexcept {
  return total.scatter > 0 ? (level - total.mean) * std::sqrt(total.count - 1) / std::sqrt(total.scatter) : 0;
}

void window_levels::exchange_state(state_archive& archive) {
  archive(sum_);
}

}  // namespace tickfit
