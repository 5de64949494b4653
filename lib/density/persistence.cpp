#include "tickfit/density/persistence.hpp"

#include "numeric/order_statistics.hpp"

#include <array>
#include <utility>

namespace tickfit {
namespace {

struct picked_pairs {
  /// Calls `visit(share of the window before it, earlier, later)`, with values counted from the middle of the range.
  template <class Visit> void for_each(std::size_t lag, Visit visit) const noexcept {
    const std::size_t ends = ring->size() - lag;
    const std::size_t picks = std::min(ends, std::clamp<std::size_t>(ends / 16, fewest_picks, 4096));
    const double middle = (low + high) / 2;
    const double reach = (high - low) / 2;
    const double stride = static_cast<double>(ends) / static_cast<double>(picks);
    for (std::size_t i = 0; i < picks; ++i) {
      const std::uint64_t start = ring->first() + static_cast<std::size_t>(static_cast<double>(i) * stride);
      const double earlier = *ring->values(start) - middle;
      const double later = *ring->values(start + lag) - middle;
      if (*ring->runs(start + lag) >= lag && std::max(std::abs(earlier), std::abs(later)) < reach)
        visit(static_cast<double>(i) / static_cast<double>(picks), earlier, later);
    }
  }

  const sample_ring* ring;
  double low;
  double high;
  std::size_t fewest_picks;
};

/// Zero if nothing varies, or too few pairs are unbroken.
double correlation_at(const picked_pairs& pairs, std::size_t lag) noexcept {
  constexpr double fewest_ends = 64;
  double ends = 0;
  double sum = 0;
  double squares = 0;
  double squared_changes = 0;
  pairs.for_each(lag, [&](double, double earlier, double later) {
    ends += 2;
    sum += earlier + later;
    squares += earlier * earlier + later * later;
    squared_changes += (later - earlier) * (later - earlier);
  });
  if (ends < fewest_ends) return 0;
  const double variation = squares - sum * sum / ends;
  return variation > 0 ? std::max(0.0, 1 - squared_changes / variation) : 0;
}

/// From how much more the mean size of a change differs between eighths of the window than chance would make it.
double log_scale_error(const picked_pairs& pairs, std::size_t lag) noexcept {
  constexpr std::size_t parts = 8;
  std::array<double, parts> sums{};
  std::array<double, parts> counts{};
  double count = 0;
  double sum = 0;
  double squares = 0;
  pairs.for_each(lag, [&](double place, double earlier, double later) {
    const auto part = static_cast<std::size_t>(place * parts);
    const double size = std::abs(later - earlier);
    sums[part] += size;
    ++counts[part];
    ++count;
    sum += size;
    squares += size * size;
  });
  if (!(sum > 0) || count <= parts) return 0;
  double explained = 0;
  for (std::size_t part = 0; part < parts; ++part) explained += sums[part] * sums[part] / std::max(counts[part], 1.0);
  const double between_parts = (explained - sum * sum / count) / (parts - 1);
  const double within_parts = (squares - explained) / (count - parts);
  return std::sqrt(std::max(0.0, between_parts - within_parts) * count) / sum;
}

bool has_stale_legs(const sample_ring& ring) noexcept {
  constexpr std::size_t picks = 64;
  constexpr std::size_t most_partial = 6;
  std::size_t partial = 0;
  for (std::size_t i = 0; i < picks; ++i)
    partial += std::size_t{ring.marks(ring.first() + stride_pick(i, picks, ring.size())).partial};
  return partial > most_partial;
}

}  // namespace

persistence persistence::of(const sample_ring& ring, double low, double high) noexcept {
  constexpr std::size_t rung = 4;
  constexpr std::size_t longest_lag = 256;
  constexpr double least_correlation = 0.2;
  persistence made;
  if (ring.size() < block_size) return made;
  const picked_pairs pairs{&ring, low, high, 256};
  // Quote noise lowers every correlation by one factor, so the longest lag that still has some is the least misled.
  std::size_t lag = 1;
  double correlation = correlation_at(pairs, lag);
  double shorter = 0;
  while (lag < longest_lag && 8 * rung * lag <= ring.size()) {
    const double longer = correlation_at(pairs, rung * lag);
    if (longer < least_correlation) break;
    shorter = std::exchange(correlation, longer);
    lag *= rung;
  }
  const double per_step = std::pow(correlation, 1 / static_cast<double>(lag));
  made.effective_share = (1 - per_step) / (1 + per_step);
  // That factor is where a geometric decay through the last two rungs starts.
  if (lag > 1) made.signal_share = std::min(1.0, shorter * std::cbrt(shorter / correlation));
  made.log_scale_se = log_scale_error({&ring, low, high, 512}, rung);
  made.stale_legs = has_stale_legs(ring);
  return made;
}

}  // namespace tickfit
