#pragma once
#include "tickfit/core/outcome.hpp"
#include "tickfit/window/sliding_sum.hpp"

#include <array>
#include <vector>

namespace tickfit {

/// The root mean square change over the window, per square root of time. It needs no model.
/// On bars the change is over one step. On ticks it is over 64 steps, which dilutes bounce, and is taken
/// of the median of the last three distinct values, which removes a bad print however long it stands.
class realized_volatility {
public:
  explicit realized_volatility(const window_options& options);

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;

  /// Empty until some change spans no break.
  [[nodiscard]] parameter solve(const sample_ring& ring) const noexcept;

private:
  struct powers {
    double count = 0;
    double second = 0;
    double fourth = 0;
    powers operator+(const powers& other) const noexcept {
      return {count + other.count, second + other.second, fourth + other.fourth};
    }
  };

  void filter(const sample_ring& ring) noexcept;
  [[nodiscard]] powers terms(const sample_ring& ring, std::uint64_t first, std::size_t count) const noexcept;

  std::size_t horizon_;
  double span_;                   // of time, over which a change builds up its variance
  std::vector<double> filtered_;  // on ticks: a ring numbered like the series'
  std::uint64_t filtered_count_ = 0;
  std::array<double, 3> distinct_{};  // newest first
  sliding_sum<powers> sum_;
};

}  // namespace tickfit
