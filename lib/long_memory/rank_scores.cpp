#include "long_memory/rank_scores.hpp"

#include "numeric/normal_law.hpp"
#include "numeric/order_statistics.hpp"
#include "tickfit/long_memory/memory.hpp"
#include "tickfit/window/robust_scale.hpp"

#include <bit>
#include <numeric>

namespace tickfit {
namespace {

/// Unlike `robust_scale::of`, it leaves ties with the median out of the scale, which is then 0 only if all are tied.
robust_scale scale_without_ties(std::span<const double> values) noexcept {
  std::array<double, max_scale_picks> buffer;
  const std::span picks{buffer.data(), std::min(buffer.size(), values.size())};
  for (std::size_t i = 0; i < picks.size(); ++i) picks[i] = values[stride_pick(i, picks.size(), values.size())];
  const double centre = select_rank(picks, picks.size() / 2);
  std::size_t apart = 0;
  for (const double pick : picks) {
    picks[apart] = std::abs(pick - centre);
    apart += static_cast<std::size_t>(pick != centre);
  }
  return {centre, apart == 0 ? 0 : select_rank(picks.first(apart), apart * 4 / 5)};
}

bool are_magnitudes(std::span<const double> values, double median) noexcept {
  constexpr double near_zero = 0.05;  // of the median
  constexpr double least_share_near_zero = 0.01;
  std::int64_t negative = 0;
  std::int64_t small = 0;
  for (const double value : values) {
    negative += std::int64_t{value < 0};
    small += std::int64_t{value <= near_zero * median};
  }
  return negative == 0 && static_cast<double>(small) >= least_share_near_zero * static_cast<double>(values.size());
}

/// The integrals of the first three Hermite polynomials against the normal law, above a quantile.
std::array<double, 3> hermite_tails(std::size_t below, std::size_t total) noexcept {
  if (below == total) return {};
  const double score = normal_score(static_cast<double>(below) / static_cast<double>(total));
  const double height = normal_height(score);
  return {height, score * height, (score * score - 1) * height};
}

}  // namespace

void tie_shrinkage::undo(std::span<double> correlations) const noexcept {
  constexpr int newton_steps = 8;
  const double fifth = 1 - kept - square - cube;  // stands for the rest of the series, so that 1 maps to 1
  lag_array measured;
  std::ranges::copy(correlations, measured.begin());
  for (int step = 0; step < newton_steps; ++step) {
    for (std::size_t i = 0; i < correlations.size(); ++i) {
      const double x = correlations[i];
      const double shrunk = x * (kept + x * (square + x * (cube + x * x * fifth)));
      const double slope = kept + x * (2 * square + x * (3 * cube + 5 * x * x * fifth));
      correlations[i] = std::clamp(x - (shrunk - measured[i]) / std::max(slope, kept / 4), -1.0, 1.0);
    }
  }
}

void rank_scorer::count(std::span<const double> values, double centre, double spread) noexcept {
  // The leading bits of a float are a piecewise linear logarithm.
  constexpr unsigned dropped_bits = std::numeric_limits<float>::digits - 1 - octave_bits;
  constexpr double farthest = 1U << static_cast<unsigned>(bins_a_side >> octave_bits);
  const double per_spread = 1 / std::max(spread, std::numeric_limits<double>::min());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double offset = (values[i] - centre) * per_spread;
    const double reach = 1 + std::abs(offset);
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(reach < farthest ? reach : farthest));
    const auto steps = static_cast<int>((bits - std::bit_cast<std::uint32_t>(1.0F)) >> dropped_bits);
    bins_[i] = static_cast<std::uint16_t>(bins_a_side + (offset < 0 ? -steps : steps));
  }
  counts_.fill(0);
  for (const std::uint16_t bin : std::span{bins_}.first(values.size())) ++counts_[bin];
}

/// Returns of one price step differ a little with the price's level. Ranked apart, they would pass the level's
/// memory off as their own; so a narrow, crowded island of bins is one tie.
std::size_t rank_scorer::end_of_tie(std::size_t first, std::size_t total) const noexcept {
  constexpr std::size_t widest_island = 32;
  constexpr std::size_t crowded_one_in = 20;
  if (first > 0 && counts_[first - 1] != 0) return first + 1;
  std::size_t end = first;
  std::size_t members = 0;
  while (end < bin_count && end - first <= widest_island && counts_[end] != 0) members += counts_[end++];
  return end - first <= widest_island && members * crowded_one_in >= total ? end : first + 1;
}

marginal_shape rank_scorer::score(std::span<const double> values, std::span<float> scores) noexcept {
  const robust_scale grid = scale_without_ties(values);
  count(values, grid.centre, grid.scale);

  marginal_shape shape{.ties = {}, .magnitudes = are_magnitudes(values, grid.centre)};
  std::array<double, 3> coefficients = {};
  std::array<double, 3> lower = {};
  std::size_t below = 0;
  for (std::size_t first = 0, end = 0; first < bin_count; first = end) {
    end = first + 1;
    if (counts_[first] == 0) continue;
    end = end_of_tie(first, values.size());
    const std::size_t members = std::accumulate(counts_.data() + first, counts_.data() + end, std::size_t{0});
    below += members;
    const std::array<double, 3> upper = hermite_tails(below, values.size());
    const double share = static_cast<double>(members) / static_cast<double>(values.size());
    const double mean_score = (lower[0] - upper[0]) / share;
    std::fill(bin_scores_.data() + first, bin_scores_.data() + end, static_cast<float>(mean_score));
    for (std::size_t order = 0; order < 3; ++order) coefficients[order] += mean_score * (lower[order] - upper[order]);
    shape.largest_tie = std::max(shape.largest_tie, share);
    lower = upper;
  }
  for (std::size_t i = 0; i < values.size(); ++i) scores[i] = bin_scores_[bins_[i]];
  const auto [kept, second, third] = coefficients;
  if (kept > 0) shape.ties = {kept, second * second / (2 * kept), third * third / (6 * kept)};
  return shape;
}

void standardise(std::span<const double> values, std::span<float> scores) noexcept {
  const auto n = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / n;
  const double squares = std::transform_reduce(values.begin(), values.end(), 0.0, std::plus{},
                                               [mean](double value) { return (value - mean) * (value - mean); });
  const double per_deviation = squares > 0 ? std::sqrt(n) / std::sqrt(squares) : 0;
  for (std::size_t i = 0; i < values.size(); ++i) scores[i] = static_cast<float>((values[i] - mean) * per_deviation);
}

}  // namespace tickfit
