#include "long_memory/copulas.hpp"

#include "numeric/normal_law.hpp"

#include <boost/math/quadrature/gauss.hpp>

namespace tickfit {
namespace {

constexpr double nearly_independent = 1e-6;  // below it Frank's formulas are 0/0
constexpr int amh_terms = 400;

double debye(int order, double x) noexcept {
  namespace policies = boost::math::policies;
  using quiet = policies::policy<policies::domain_error<policies::ignore_error>>;
  const auto integrand = [=](double t) { return std::pow(t, order - 1) * t * x / std::expm1(t * x); };
  return order * boost::math::quadrature::gauss<double, 30, quiet>::integrate(integrand, 0.0, 1.0);
}

double frank_spearman(double theta) noexcept {
  return std::abs(theta) < nearly_independent ? theta / 6 : 1 - 12 * (debye(1, theta) - debye(2, theta)) / theta;
}

double frank_kendall(double theta) noexcept {
  return std::abs(theta) < nearly_independent ? theta / 9 : 1 - 4 * (1 - debye(1, theta)) / theta;
}

/// The sum of coefficient(k) theta^k from k = 1.
template <class Coefficient> double power_series(double theta, Coefficient coefficient) noexcept {
  double sum = 0;
  for (int k = amh_terms; k > 0; --k) sum = theta * (sum + coefficient(k));
  return sum;
}

double amh_spearman(double theta) noexcept {
  return power_series(theta, [](double k) { return 12 / ((k + 1) * (k + 1) * (k + 2) * (k + 2)); });
}

double amh_kendall(double theta) noexcept {
  return power_series(theta, [](double k) { return 4 / (3 * k * (k + 1) * (k + 2)); });
}

double invert(double (*measure)(double), double target, copula_family family) noexcept {
  return argmin([=](double theta) { return std::pow(measure(theta) - target, 2); }, range_of(family), all_bits);
}

}  // namespace

search_range range_of(copula_family family) noexcept {
  constexpr double frank_limit = 100;
  constexpr double limit = 1 - 1e-9;
  return family == copula_family::frank ? search_range{-frank_limit, frank_limit} : search_range{-limit, limit};
}

double theta_from_spearman(copula_family family, double rho) noexcept {
  if (family == copula_family::gaussian) return 2 * std::sin(std::numbers::pi * rho / 6);
  if (family == copula_family::fgm) return std::clamp(3 * rho, -1.0, 1.0);
  return invert(family == copula_family::frank ? frank_spearman : amh_spearman, rho, family);
}

double theta_from_kendall(copula_family family, double tau) noexcept {
  if (family == copula_family::gaussian) return std::sin(std::numbers::pi * tau / 2);
  if (family == copula_family::fgm) return std::clamp(9 * tau / 2, -1.0, 1.0);
  return invert(family == copula_family::frank ? frank_kendall : amh_kendall, tau, family);
}

double copula_argument(copula_family family, double u) noexcept {
  return family == copula_family::gaussian ? normal_score(u) : u;
}

double log_density(copula_family family, double theta, double u, double v) noexcept {
  switch (family) {
  case copula_family::gaussian: {
    const double unexplained = 1 - theta * theta;
    return theta * (2 * u * v - theta * (u * u + v * v)) / (2 * unexplained) - std::log(unexplained) / 2;
  }
  case copula_family::frank: {
    if (theta == 0) return 0;
    // The denominator's two terms have one sign, so nothing cancels at a large theta.
    const double root = std::exp(theta * (v - u) / 2) * std::expm1(-theta * v) +
                        std::exp(theta * (u - v) / 2) * std::expm1(-theta * (1 - v));
    return std::log(-theta * std::expm1(-theta) / (root * root));
  }
  case copula_family::fgm: return std::log1p(theta * (1 - 2 * u) * (1 - 2 * v));
  case copula_family::amh: break;
  }
  const double corner = theta * (1 - u) * (1 - v);
  return std::log(1 + theta * ((1 + u) * (1 + v) - 3 + corner)) - 3 * std::log1p(-corner);
}

double slope_factor(copula_family family, double u) noexcept {
  if (family == copula_family::gaussian) return normal_height(normal_score(u));
  return u * (1 - u) / (family == copula_family::frank ? std::numbers::sqrt2 : 1);
}

}  // namespace tickfit
