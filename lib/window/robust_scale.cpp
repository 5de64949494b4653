#include "tickfit/window/robust_scale.hpp"

#include "numeric/order_statistics.hpp"
#include "numeric/widest_vectors.hpp"

#include <array>

namespace tickfit {
namespace {

constexpr double scale_share = 0.8;
constexpr double normal_quantile = 1.2816;  // |Z| is below it with probability `scale_share`
constexpr double max_drift_in_scales = 0.6;

}  // namespace

robust_scale robust_scale::of(std::span<double> picks, double noise) noexcept {
  if (picks.empty()) return {};
  const double centre = select_rank(picks, picks.size() / 2);
  for (double& pick : picks) pick = std::abs(pick - centre);
  const double distance = select_rank(picks, static_cast<std::size_t>(scale_share * static_cast<double>(picks.size())));
  return {centre, distance > noise ? distance / normal_quantile : 0};
}

robust_scale robust_scale::of_levels(const sample_ring& ring, std::size_t coordinate) noexcept {
  std::array<double, max_scale_picks> buffer;
  const std::size_t picks = std::min(buffer.size(), ring.size());
  for (std::size_t i = 0; i < picks; ++i)
    buffer[i] = *ring.values(ring.first() + stride_pick(i, picks, ring.size()), coordinate);
  return of({buffer.data(), picks}, 0);
}

scale_watch::scale_watch(const robust_scale& watched, double tolerance, double noise) noexcept
    : centre_(watched.centre), inner_(watched.scale > 0 ? normal_quantile * watched.scale / tolerance : -1),
      outer_(std::max(noise, normal_quantile * watched.scale * tolerance)),
      drift_(std::max(noise, max_drift_in_scales * watched.scale)) {}

void scale_watch::add(const double* values, const std::int32_t* signs, std::size_t count) noexcept {
  with_widest_vectors([&](auto) { count_each(values, signs, count); });
}

void scale_watch::count_each(const double* values, const std::int32_t* signs, std::size_t count) noexcept {
  std::int64_t all = 0;
  std::int64_t inner = 0;
  std::int64_t outer = 0;
  std::int64_t above = 0;
  std::int64_t below = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double offset = values[i] - centre_;
    const double distance = std::abs(offset);
    const std::int64_t sign = signs[i];
    all += sign;
    inner += distance > inner_ ? sign : 0;
    outer += distance > outer_ ? sign : 0;
    above += offset > drift_ ? sign : 0;
    below += offset < -drift_ ? sign : 0;
  }
  count_ += static_cast<int>(all);
  beyond_inner_ += static_cast<int>(inner);
  beyond_outer_ += static_cast<int>(outer);
  above_ += static_cast<int>(above);
  below_ += static_cast<int>(below);
}

bool scale_watch::stale() const noexcept {
  const double expected = (1 - scale_share) * count_;
  return beyond_outer_ > expected || beyond_inner_ < expected || 2 * std::max(above_, below_) > count_;
}

}  // namespace tickfit
