#include "numeric/mittag_leffler.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tickfit {
namespace {

/// Here the power series has lost as much to rounding as the asymptotic one lacks.
constexpr double power_series_limit = 21;

std::size_t power_series_terms(double alpha, double reach) noexcept {
  return static_cast<std::size_t>((3 * std::min(power_series_limit, reach) + 24) / alpha) + 1;
}

}  // namespace

mittag_leffler::mittag_leffler(double alpha, double beta, double reach) noexcept
    : alpha_(alpha), beta_(beta),
      terms_(std::min(power_series_terms(alpha, reach), std::tuple_size_v<decltype(series_)>)) {
  for (std::size_t k = 0; k < terms_; ++k) {
    const long double argument = static_cast<long double>(k) * static_cast<long double>(alpha);
    series_[k] = 1 / std::tgamma(argument + static_cast<long double>(beta));
  }
  for (std::size_t k = 0; k < tail_.size() && reach >= power_series_limit; ++k) {
    const double argument = beta - alpha * static_cast<double>(k + 1);
    const bool at_pole = argument <= 0 && argument == std::floor(argument);
    tail_[k] = at_pole ? 0 : 1 / std::tgamma(argument);
  }
}

double mittag_leffler::operator()(double x) const noexcept {
  if (x >= power_series_limit) return asymptotic(x);
  const auto argument = static_cast<long double>(-std::pow(x, alpha_));
  long double sum = 0;
  for (std::size_t k = std::min(terms_, power_series_terms(alpha_, x)); k > 0; --k)
    sum = sum * argument + series_[k - 1];
  return static_cast<double>(sum);
}

/// A power tail, and the swing that comes from the two poles of the Laplace transform.
double mittag_leffler::asymptotic(double x) const noexcept {
  const double inverse = std::pow(x, -alpha_);
  double tail = 0;
  for (std::size_t k = tail_.size(); k > 0; --k) tail = (tail_[k - 1] - tail) * inverse;
  const double angle = std::numbers::pi / alpha_;
  const double envelope = 2 / alpha_ * std::pow(x, 1 - beta_) * std::exp(x * std::cos(angle));
  return tail + envelope * std::cos(x * std::sin(angle) + (1 - beta_) * angle);
}

}  // namespace tickfit
