#include "diffusion/bar_volatility.hpp"

#include "tickfit/core/state_archive.hpp"
#include "window/block_array.hpp"

namespace tickfit {
namespace {

[[gnu::flatten]] bar_steps powers_of_steps(const block_array& steps, const block_array& counted) noexcept {
  const block_array squares = (steps * counted).square();
  std::int64_t zeros = 0;  // A sum of integers may be reordered, and so vectorised.
  for (Eigen::Index i = 0; i < steps.size(); ++i) zeros += std::int64_t{steps[i] == 0} & std::int64_t{counted[i] != 0};
  return {counted.sum(), static_cast<double>(zeros), squares.sum(), squares.square().sum()};
}

}  // namespace

bool bar_steps::few_moves() const noexcept {
  constexpr double few = 8;
  constexpr double ordinary_kurtosis = 6;
  return count - zeros > 2 * few && kurtosis() > ordinary_kurtosis + count / few;
}

parameter bar_steps::volatility(const quantity& rate, bool averaged) const noexcept {
  constexpr double normal_kurtosis = 3;  // a floor, because a few steps all look alike
  if (count == 0) return std::nullopt;
  if (second == 0) return quantity::symmetric(0, 0);
  // Reversion undoes a part of each step while it is being made.
  const double kept = rate.value > 0 ? -std::expm1(-rate.value) / rate.value : 1;
  const double share = averaged ? 2 * kept * std::sqrt(kept) / 3 : kept;
  const double log_se = std::sqrt((std::max(normal_kurtosis, kurtosis()) - 1) / count) / 2;
  return quantity::positive(std::sqrt(second / count / share), std::hypot(log_se, rate.se.value_or(0) / 4));
}

[[gnu::flatten]] bar_volatility::totals bar_volatility::terms(const sample_ring& ring, const two_way_test& test,
                                                              std::uint64_t first, std::size_t count) const noexcept {
  const std::uint64_t raw = test.origin() + first;
  const block_array steps = block_array::Map(ring.values(raw)) - block_array::Map(ring.values(raw - 1));
  const block_array counted = unbroken(ring, raw, count, 1);
  if (first >= bad_end_) return {powers_of_steps(steps, counted), {}};
  const auto is_bad = [&cleaned = test.cleaned()](std::uint64_t index) {
    return index < cleaned.head() && cleaned.marks(index).carried;
  };
  block_array bad = block_array::Zero();
  for (std::size_t i = 0; i < count; ++i)
    bad[static_cast<Eigen::Index>(i)] = is_bad(first + i) || is_bad(first + i - 1) ? 1 : 0;
  return {powers_of_steps(steps, counted * (1 - bad)), powers_of_steps(steps, counted * bad)};
}

void bar_volatility::advance(const sample_ring& ring, const two_way_test& test) noexcept {
  const sample_ring& cleaned = test.cleaned();
  for (seen_ = std::max(seen_, cleaned.first()); seen_ < cleaned.head(); ++seen_) {
    if (cleaned.marks(seen_).carried) bad_end_ = seen_ + 2;
  }
  sum_.advance(cleaned, [&](auto... range) { return terms(ring, test, range...); });
}

void bar_volatility::clear() noexcept {
  sum_.clear();
  seen_ = bad_end_ = 0;
}

bar_volatility::totals bar_volatility::total(const sample_ring& ring, const two_way_test& test) const noexcept {
  const totals judged = sum_.total(test.cleaned(), [&](auto... range) { return terms(ring, test, range...); });
  // The steps that still wait in the filter count as they are.
  const std::uint64_t first = std::max<std::uint64_t>(1, test.cleaned().head());
  const std::uint64_t end = ring.head() - test.origin();
  return first < end ? judged + terms(ring, test, first, end - first) : judged;
}

void bar_volatility::exchange_state(state_archive& archive) {
  archive(sum_, seen_, bad_end_);
}

}  // namespace tickfit
