#include "tickfit/simulate/diffusions.hpp"

#include "numeric/eigensystem.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>

namespace tickfit {
namespace {

std::vector<double> row_by_row(const small_matrix& matrix) {
  const small_matrix transposed = matrix.transpose();
  return {transposed.data(), transposed.data() + transposed.size()};
}

std::vector<double> cholesky_factor(const small_matrix& covariance, double sigma) {
  return row_by_row(sigma * small_matrix(Eigen::LLT<small_matrix>(covariance).matrixL()));
}

}  // namespace

cir_path::cir_path(double kappa, double mean, double sigma, double dt, std::uint64_t seed)
    : random_(seed), shape_(2 * kappa * mean / (sigma * sigma)), persistence_(std::exp(-kappa * dt)),
      scale_(-std::expm1(-kappa * dt) * mean / shape_) {
  constexpr double most_events = 1e15;
  if (!(kappa > 0 && mean > 0 && sigma > 0 && mean / scale_ < most_events))
    throw std::invalid_argument("a CIR path needs a positive kappa, mean and sigma");
  value_ = std::gamma_distribution<double>(shape_, mean / shape_)(random_);
}

/// A noncentral chi-squared step, as a Poisson mixture of gamma laws.
double cir_path::next() {
  const double expected = value_ * persistence_ / scale_;
  const auto events = expected > 0 ? std::poisson_distribution<std::int64_t>(expected)(random_) : 0;
  return std::exchange(value_, std::gamma_distribution<double>(shape_ + static_cast<double>(events), scale_)(random_));
}

pearson_path::pearson_path(const pearson_parameters& parameters, double dt, std::uint64_t seed)
    : parameters_(parameters), random_(seed), value_(parameters.mean) {
  constexpr double rate_times_substep = 0.005;
  constexpr double fewest_substeps = 16;  // with these the integral's increments have their variance to 0.2%
  constexpr double most_substeps = 1e5;
  constexpr int burn_in_substeps = 4000;  // twenty relaxation times
  if (!(parameters.kappa > 0 && parameters.lambda >= 0 && parameters.lambda < 2 * parameters.kappa &&
        parameters.kappa * dt / rate_times_substep < most_substeps)) {
    throw std::invalid_argument("a Pearson path needs 0 <= lambda < 2 kappa, and a step under 500 / kappa");
  }
  substeps_ = static_cast<int>(std::max(fewest_substeps, std::ceil(parameters.kappa * dt / rate_times_substep)));
  substep_ = dt / substeps_;
  for (int i = 0; i < burn_in_substeps; ++i) advance(rate_times_substep / parameters.kappa);
  integral_ = 0;
}

double pearson_path::next() {
  const double value = value_;
  for (int i = 0; i < substeps_; ++i) advance(substep_);
  return value;
}

/// The drift is taken at the midpoint, which keeps the stationary variance right to second order.
void pearson_path::advance(double length) {
  const auto& [kappa, mean, alpha, lambda, centre] = parameters_;
  const double noise = std::sqrt((alpha * alpha + lambda * (value_ - centre) * (value_ - centre)) * length);
  const double change = (kappa * (mean - value_) * length + noise * normal_(random_)) / (1 + kappa * length / 2);
  integral_ += (value_ + change / 2) * length;
  value_ += change;
}

linear_path::linear_path(std::span<const double> intercept, std::span<const double> drift, double sigma, double dt,
                         std::uint64_t seed)
    : random_(seed), deviation_(intercept.size()), value_(intercept.size()) {
  constexpr int halvings = 24;
  constexpr int most_doublings = 80;
  if (intercept.empty() || intercept.size() > max_small_size || drift.size() != intercept.size() * intercept.size()) {
    throw std::invalid_argument("a linear path has 1 to 8 coordinates, and a square drift matrix of that size");
  }
  const auto size = std::ssize(intercept);
  const small_matrix rates = small_matrix::Map(drift.data(), size, size).transpose();
  // The law of a tiny step, doubled up to dt and then on to the stationary law.
  const double tiny = std::ldexp(dt, -halvings);
  small_matrix excess = rates * tiny + rates.lazyProduct(rates) * (tiny * tiny / 2);  // the transition, less I
  small_matrix covariance = small_matrix::Identity(size, size) * tiny;
  small_matrix transition;
  for (int doubling = 1; doubling <= halvings + most_doublings; ++doubling) {
    transition = excess + small_matrix::Identity(size, size);
    covariance += small_matrix(small_matrix(transition.lazyProduct(covariance)).lazyProduct(transition.transpose()));
    excess = small_matrix(2 * excess + excess.lazyProduct(excess));
    if (doubling != halvings) continue;
    transition_ = row_by_row(excess + small_matrix::Identity(size, size));
    shock_factor_ = cholesky_factor(covariance, sigma);
  }
  const std::optional<small_matrix> inverse = inverse_of(rates);
  if (!inverse || !(transition.norm() < 1e-9))
    throw std::invalid_argument(
        "the drift matrix must pull every direction back: its eigenvalues need negative real parts");
  const small_vector mean = -inverse->lazyProduct(small_vector::Map(intercept.data(), size));
  mean_.assign(mean.begin(), mean.end());
  add_shocks(cholesky_factor(covariance, sigma));
}

std::span<const double> linear_path::next() {
  const std::size_t size = mean_.size();
  value_ = deviation_;
  for (std::size_t i = 0; i < size; ++i)
    deviation_[i] = std::inner_product(value_.begin(), value_.end(), &transition_[i * size], 0.0);
  add_shocks(shock_factor_);
  std::ranges::transform(value_, mean_, value_.begin(), std::plus{});
  return value_;
}

void linear_path::add_shocks(const std::vector<double>& factor) {
  const std::size_t size = mean_.size();
  for (std::size_t j = 0; j < size; ++j) {
    const double shock = normal_(random_);
    for (std::size_t i = j; i < size; ++i) deviation_[i] += factor[i * size + j] * shock;
  }
}

std::vector<double> fou_path(const fou_parameters& parameters, double dt, std::size_t count, std::uint64_t seed) {
  const auto [hurst, kappa, mean, sigma] = parameters;
  constexpr double most_decay_per_substep = 0.01;
  constexpr double relaxation_times = 10;
  const double substeps = kappa > 0 ? std::max(4.0, std::ceil(kappa * dt / most_decay_per_substep)) : 1;
  const double substep = dt / substeps;
  const double burn_in = kappa > 0 ? std::ceil(relaxation_times / (kappa * substep)) : 0;
  const double length = burn_in + static_cast<double>(count) * substeps;
  if (!(length <= max_fractional_draw)) {
    throw std::invalid_argument("this path needs more than " + std::to_string(max_fractional_draw) +
                                " substeps; ask for fewer ticks, or a kappa nearer to 0.01 a step");
  }
  const std::vector<double> shocks = fractional_noise(hurst, static_cast<std::size_t>(length), seed);
  const double persistence = std::exp(-kappa * substep);
  const double shock_scale = std::sqrt(persistence) * sigma * std::pow(substep, hurst);
  auto shock = shocks.begin();
  double deviation = 0;
  const auto advance = [&](double steps) {
    for (const auto end = shock + static_cast<std::ptrdiff_t>(steps); shock != end; ++shock)
      deviation = persistence * deviation + shock_scale * *shock;
  };
  advance(burn_in);
  std::vector<double> path(count);
  for (double& value : path) {
    value = mean + deviation;
    advance(substeps);
  }
  return path;
}

std::vector<double> kou_path(const kou_parameters& parameters, double dt, std::size_t count, std::uint64_t seed) {
  const auto [hurst, friction, mean, sigma] = parameters;
  if (!(friction > 0)) throw std::invalid_argument("Kou's model needs a friction above 0");
  const double rate = std::pow(friction * std::tgamma(2 * hurst + 1), 1 / (2 * hurst));
  const double deviation = sigma / std::sqrt(2 * friction);
  std::vector<double> path = kou_noise(hurst, rate * dt, count, seed);
  for (double& value : path) value = mean + deviation * value;
  return path;
}

}  // namespace tickfit
