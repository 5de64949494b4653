#pragma once
#include "tickfit/pairs/spike_filter.hpp"
#include "tickfit/window/sliding_sum.hpp"

namespace tickfit {

class state_archive;

/// Dickey-Fuller regressions take at most this many lagged steps.
inline constexpr std::size_t most_lagged_steps = 12;
using lag_values = std::array<double, most_lagged_steps + 1>;

/// All that those regressions need of one series u[0..points), less its mean. d[t] is u[t] - u[t - 1], or 0 across a
/// break. Each sum is over every t at which its factors exist.
struct spread_sums {
  /// The series as seen from one of its ends.
  struct side {
    lag_values level_step{};  ///< Σ u[t - 1] d[t - lag]
    lag_values levels{};      ///< u[0], u[1], ...
    lag_values steps{};       ///< d[1], d[2], ...
  };

  std::size_t points = 0;
  double mean = 0;
  double level_level = 0;  ///< Σ u[t]²
  double step_total = 0;   ///< Σ d[t]
  lag_values step_step{};  ///< Σ d[t] d[t - lag]
  side forward;
  side backward;  ///< with time reversed
};

/// A window of samples of several legs, with the sliding sums from which those of any weighted sum of the legs follow.
/// O(legs²) a sample; allocates only on construction.
class lagged_sums {
public:
  /// The products of one leg's steps and levels with another's.
  struct products {
    double count = 0;
    double mean = 0;
    double other_mean = 0;
    double level_level = 0;  // about the means
    double step_total = 0;
    double unbroken = 0;
    lag_values step_step{};
    lag_values level_step{};  // x[t - 1] d[t - lag]
    lag_values step_level{};  // d[t] x[t - lag]
    void operator+=(const products& other) noexcept;
    products operator+(const products& other) const noexcept;
  };

  /// Totals over the window, for each leg with each.
  using totals = std::span<products>;

  lagged_sums(std::size_t window, std::size_t legs);

  /// `sample` has a value for each leg, and no more.
  void push(std::span<const double> sample, sample_marks marks) noexcept { ring_.push(sample, marks); }
  /// Due before a read.
  void advance() noexcept;
  void clear() noexcept;

  [[nodiscard]] const sample_ring& ring() const noexcept { return ring_; }

  // The rest need over twice `most_lagged_steps` samples.

  /// Fills the first legs² of `out`, row by row.
  void total(totals out) const noexcept;
  [[nodiscard]] spread_sums spread(totals all, const leg_values& weights) const noexcept;
  /// mean(V²) / mean(V)², where V is the mean squared step in each of up to 16 equal parts of the window.
  [[nodiscard]] double dispersion(const leg_values& weights) const noexcept;

  void exchange_state(state_archive& archive);

private:
  [[nodiscard]] products terms(std::size_t leg, std::size_t other, std::uint64_t first,
                               std::size_t count) const noexcept;
  /// The sum of two legs' steps' products over [first, end), which may be at most a block.
  [[nodiscard]] double step_products(std::size_t leg, std::size_t other, std::uint64_t first,
                                     std::uint64_t end) const noexcept;
  [[nodiscard]] double squared_steps(const leg_values& weights, std::uint64_t first, std::uint64_t end) const noexcept;

  std::size_t legs_;
  sample_ring ring_;
  std::vector<sliding_sum<products>> sums_;
  std::size_t block_mask_;
  std::vector<double> block_products_;  // `step_products` of whole blocks: a ring for each entry of `sums_`
  std::uint64_t blocks_ = 0;
};

}  // namespace tickfit
