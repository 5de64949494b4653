#pragma once
#include <array>
#include <cstddef>

namespace tickfit {

/// The Mittag-Leffler function E(alpha, beta) at -x^alpha, for 1 <= alpha < 2 and beta from 1 to 3, to about 1e-9.
/// With beta = 1 it falls from 1 as a damped swing with a power tail, and with alpha = 1 too it is exp(-x).
class mittag_leffler {
public:
  /// It is for x from 0 to `reach`. A short reach is quicker to prepare.
  mittag_leffler(double alpha, double beta, double reach) noexcept;

  [[nodiscard]] double operator()(double x) const noexcept;

private:
  [[nodiscard]] double asymptotic(double x) const noexcept;

  double alpha_;
  double beta_;
  std::size_t terms_;
  std::array<long double, 90> series_{};  // its terms reach exp(x) before they cancel
  std::array<double, 10> tail_{};
};

}  // namespace tickfit
