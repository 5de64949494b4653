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

parameter window_levels::newest_z(const sample_ring& ring) const noexcept {
  if (ring.size() == 0) return std::nullopt;
  return z_of(ring.newest(), sum_.total(ring, [&](auto... range) { return terms(ring, range...); }));
}

parameter window_levels::newest_z_afresh(const sample_ring& ring) noexcept {
  if (ring.size() == 0) return std::nullopt;
  moments total;
  for (std::uint64_t first = ring.first(); first < ring.head(); first += block_size)
    total = total + terms(ring, first, std::min<std::uint64_t>(block_size, ring.head() - first));
  return z_of(ring.newest(), total);
}

quantity window_levels::z_of(double level, const moments& total) noexcept {
  if (total.scatter <= 0) return quantity{0};
  return quantity{(level - total.mean) * std::sqrt(total.count - 1) / std::sqrt(total.scatter)};
}

void window_levels::exchange_state(state_archive& archive) {
  archive(sum_);
}

}  // namespace tickfit
