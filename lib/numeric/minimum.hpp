#pragma once
#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <limits>

namespace tickfit {

struct search_range {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool at_edge(double value) const noexcept {
    constexpr double margin = 1e-4;
    return std::min(value - low, high - value) < margin * (high - low);
  }
};

/// As many binary digits as the place of a minimum can have.
inline constexpr int all_bits = std::numeric_limits<double>::digits / 2;

/// Where `cost` is least, to about `bits` binary digits, by Brent's method.
template <class Cost> [[nodiscard]] double argmin(Cost cost, search_range range, int bits) noexcept {
  return boost::math::tools::brent_find_minima(cost, range.low, range.high, bits).first;
}

/// Likewise for a cost that may have two minima: it looks at ten even steps first.
template <class Cost> [[nodiscard]] double scanned_argmin(Cost cost, search_range range, int bits) noexcept {
  constexpr int steps = 10;
  const double step = (range.high - range.low) / steps;
  double best = range.low;
  double least = std::numeric_limits<double>::infinity();
  for (int i = 0; i < steps; ++i) {
    const double place = range.low + (i + 0.5) * step;
    const double here = cost(place);
    best = here < least ? place : best;
    least = std::min(least, here);
  }
  return argmin(cost, {std::max(range.low, best - step), std::min(range.high, best + step)}, bits);
}

}  // namespace tickfit
