#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace tickfit {

/// How ties shrink the correlation of normal scores: the first terms of its Hermite expansion.
struct tie_shrinkage {
  double kept = 0;  ///< the scores' variance, and the slope at independence: 1 without ties, 0 if all are tied
  double square = 0;
  double cube = 0;

  /// Turns the scores' correlations, one for each lag at most, into those of a hidden Gaussian series.
  void undo(std::span<double> correlations) const noexcept;
};

struct marginal_shape {
  tie_shrinkage ties;
  double largest_tie = 0;  ///< as a share of the values
  /// None is negative and they reach down to zero, as absolute returns and volumes do.
  bool magnitudes = false;
};

/// Ranks values in O(n), on a grid whose bins are about 1% of their spread at the median and widen with the
/// distance from it. Allocates only on construction.
class rank_scorer {
public:
  explicit rank_scorer(std::size_t window) : bins_(window) {}

  /// Gives each value the mean normal score of those tied with it.
  marginal_shape score(std::span<const double> values, std::span<float> scores) noexcept;

private:
  static constexpr int octave_bits = 7;
  static constexpr int bins_a_side = 8 << octave_bits;
  static constexpr std::size_t bin_count = 2 * bins_a_side + 1;

  void count(std::span<const double> values, double centre, double spread) noexcept;
  [[nodiscard]] std::size_t end_of_tie(std::size_t first, std::size_t total) const noexcept;

  std::vector<std::uint16_t> bins_;
  std::array<std::uint32_t, bin_count> counts_ = {};
  std::array<float, bin_count> bin_scores_ = {};
};

/// The values less their mean, over their standard deviation; they must not all be equal.
void standardise(std::span<const double> values, std::span<float> scores) noexcept;

}  // namespace tickfit
