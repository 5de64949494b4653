#pragma once

#include <cmath>

namespace tickfit {

/// ln(after / before), for positive numbers. A price's usual move takes a few terms of the series of atanh, which are
/// quicker than a logarithm, and lose no digits in the ratio.
[[nodiscard]] inline double log_ratio(double after, double before) noexcept {
  constexpr double small = 1.0 / 24;  // The first term that is left out is then under 1e-17 of the sum.
  const double x = (after - before) / (after + before);
  if (std::abs(x) > small) return std::log(after / before);
  const double square = x * x;
  const double fourth = square * square;
  const double rest = (2.0 / 3 + square * (2.0 / 5)) + fourth * (2.0 / 7 + square * (2.0 / 9) + fourth * (2.0 / 11));
  return 2 * x + x * square * rest;
}

}  // namespace tickfit
