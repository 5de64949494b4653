#include "long_memory/lagged_scores.hpp"

#include "numeric/widest_vectors.hpp"

#include <cmath>
#include <numeric>

namespace tickfit {
namespace {

/// The sum of term(0) to term(count - 1), in partial sums of floats, which are emptied before they lose digits.
template <class Term> double lane_sum(std::size_t count, Term term) noexcept {
  constexpr std::size_t width = 32;
  constexpr std::size_t chunk = 128 * width;
  const std::size_t whole = count / width * width;
  double total = 0;
  with_widest_vectors([&](auto) {
    for (std::size_t first = 0; first < whole; first += chunk) {
      std::array<float, width> sums = {};
      for (std::size_t i = first; i < std::min(whole, first + chunk); i += width) {
        for (std::size_t k = 0; k < width; ++k) sums[k] += term(i + k);
      }
      total += std::reduce(sums.begin(), sums.end(), 0.0);
    }
  });
  for (std::size_t i = whole; i < count; ++i) total += term(i);
  return total;
}

/// Tests whether independent terms have mean 0.
struct mean_test {
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(double term) noexcept {
    ++count;
    sum += term;
    squares += term * term;
  }
  [[nodiscard]] double chi_squared() const noexcept {
    return squares > 0 ? sum * sum / (squares - sum * sum / count) : 0;
  }
};

}  // namespace

lag_array pair_counts(const window_copy& window) noexcept {
  lag_array pairs = {};
  window.for_each_stretch([&](std::size_t /*first*/, std::size_t count) {
    for (std::size_t lag = 0; lag < std::min(count, pairs.size()); ++lag)
      pairs[lag] += static_cast<double>(count - lag);
  });
  return pairs;
}

lag_array lag_correlations(const window_copy& window, std::span<const float> scores, std::size_t lags) noexcept {
  lag_array products = {};
  lag_array squares = {};  // of both members of each pair
  window.for_each_stretch([&](std::size_t first, std::size_t count) {
    const float* const z = &scores[first];
    double paired_squares = 0;
    for (std::size_t lag = 0; lag < std::min(count, lags + 1); ++lag) {
      const double product = lane_sum(count - lag, [=](std::size_t i) { return z[i] * z[i + lag]; });
      paired_squares += lag == 0 ? 2 * product : -(z[lag - 1] * z[lag - 1] + z[count - lag] * z[count - lag]);
      products[lag] += product;
      squares[lag] += paired_squares;
    }
  });
  for (std::size_t lag = 0; lag <= lags; ++lag) products[lag] = squares[lag] > 0 ? 2 * products[lag] / squares[lag] : 0;
  return products;
}

double clustering_factor(const window_copy& window, std::span<const float> scores,
                         const lag_array& correlations) noexcept {
  const double variance = lane_sum(window.size(), [&](std::size_t i) { return scores[i] * scores[i]; }) /
                          static_cast<double>(window.size());
  double measured = 0;
  double gaussian = 0;
  window.for_each_stretch([&](std::size_t first, std::size_t count) {
    const float* const z = &scores[first];
    for (const std::size_t lag : {1U, 2U, 4U, 8U}) {
      if (lag >= count) break;
      measured += lane_sum(count - lag, [=](std::size_t i) { return z[i] * z[i + lag] * (z[i] * z[i + lag]); });
      gaussian += static_cast<double>(count - lag) * (1 + 2 * correlations[lag] * correlations[lag]);
    }
  });
  return std::max(1.0, measured / (gaussian * variance * variance));
}

bool irreversible(const window_copy& window, std::span<const float> scores) noexcept {
  constexpr std::size_t reach = 3;
  constexpr std::size_t block = 16;  // sums over so many are nearly independent
  constexpr double critical_chi_squared = 9.21;
  mean_test skew;
  mean_test tails;
  window.for_each_stretch([&](std::size_t first, std::size_t count) {
    for (std::size_t start = first + reach; start + block + reach <= first + count; start += block) {
      std::array<float, block> skew_terms;
      std::array<float, block> tail_terms;
      for (std::size_t i = 0; i < block; ++i) {
        const float* const z = &scores[start + i];
        const float after_less_before = (z[1] - z[-1]) + (z[2] - z[-2]) / 2 + (z[3] - z[-3]) / 3;
        skew_terms[i] = (*z * *z - 1) * after_less_before;
        tail_terms[i] = *z * (*z * *z - 3) * after_less_before;
      }
      skew.add(std::reduce(skew_terms.begin(), skew_terms.end()));
      tails.add(std::reduce(tail_terms.begin(), tail_terms.end()));
    }
  });
  constexpr double fewest_blocks = 10;
  return skew.count >= fewest_blocks && skew.chi_squared() + tails.chi_squared() > critical_chi_squared;
}

bool blank_lone_extremes(const window_copy& window, std::span<float> scores, const lag_array& correlations) noexcept {
  constexpr float extreme = 2.5F;
  constexpr double shortfall_score = 2.33;
  constexpr double least_shortfall = 0.3;  // as a share of what is expected
  const double slope = correlations[1];
  double shortfall = 0;
  double squares = 0;
  for (std::size_t i = 1; i < window.size(); ++i) {
    if (std::abs(scores[i]) < extreme || !window.pairs(i - 1, 2)) continue;
    const double z = scores[i];
    shortfall += z * (slope * z - (scores[i - 1] + scores[i + 1]) / 2);
    squares += z * z;
  }
  const double neighbours_variance = (1 + correlations[2]) / 2 - slope * slope;
  const double needed = std::max(shortfall_score * std::sqrt(squares * std::abs(neighbours_variance)),
                                 least_shortfall * std::abs(slope) * squares);
  if (!(std::copysign(1, slope) * shortfall > needed)) return false;
  for (float& score : scores.first(window.size())) score = std::abs(score) < extreme ? score : 0;
  return true;
}

}  // namespace tickfit
