#pragma once
#include "long_memory/window_copy.hpp"
#include "tickfit/long_memory/memory.hpp"

namespace tickfit {

inline constexpr std::size_t paper_lags = 24;

struct copula_decay {
  lag_array theta = {};    ///< at lags 1 to `paper_lags`
  double slope = 0;        ///< of the covariance in theta, at independence: the paper's K1
  bool saturated = false;  ///< some lag's dependence is more than the family can have
};

/// Fits a copula to the pairs at each lag, from exact ranks. Allocates only on construction.
class lagged_copulas {
public:
  lagged_copulas(std::size_t window, paper_form form);

  [[nodiscard]] copula_decay measure(const window_copy& window) noexcept;

private:
  double rank(std::span<const double> values) noexcept;
  void count_members(const window_copy& window, std::size_t lag) noexcept;
  [[nodiscard]] double by_likelihood(const window_copy& window, std::size_t lag) const noexcept;
  [[nodiscard]] double spearman(const window_copy& window, std::size_t lag) noexcept;
  [[nodiscard]] double kendall(const window_copy& window, std::size_t lag) noexcept;

  paper_form form_;
  std::vector<std::uint32_t> order_;   // indices by ascending value
  std::vector<std::uint32_t> levels_;  // for each index, how many distinct values are smaller
  std::size_t level_count_ = 0;
  // For each level:
  std::vector<double> arguments_;  // of the copula's density
  std::vector<double> earlier_;    // how many pairs have it as their earlier member
  std::vector<double> later_;
};

struct paper_fit {
  double value = 0;
  bool at_bound = false;
  lag_array covariances = {};
};

/// Least squares of the model's covariances, under unit innovations, on slope * theta.
[[nodiscard]] paper_fit fit_paper_decay(const copula_decay& measured, decay_model model) noexcept;

}  // namespace tickfit
