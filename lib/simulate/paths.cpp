#include "tickfit/simulate/paths.hpp"

#include <cmath>

namespace tickfit {

ou_path::ou_path(const ou_parameters& parameters, double dt, std::uint64_t seed)
    : random_(seed), mean_(parameters.mean), persistence_(std::exp(-parameters.kappa * dt)),
      shock_scale_(parameters.sigma * std::sqrt(dt)) {
  if (parameters.kappa <= 0) return;
  const double stationary_scale = parameters.sigma / std::sqrt(2 * parameters.kappa);
  shock_scale_ = stationary_scale * std::sqrt(-std::expm1(-2 * parameters.kappa * dt));
  deviation_ = stationary_scale * normal_(random_);
}

double ou_path::next() {
  const double value = mean_ + deviation_;
  deviation_ = persistence_ * deviation_ + shock_scale_ * normal_(random_);
  return value;
}

noisy_tape::noisy_tape(const market_noise& noise, std::uint64_t seed)
    : noise_(noise), random_(~seed), bad_print_(noise.bad_print_share) {}

double noisy_tape::print(double price) {
  price += either_way(noise_.bounce);
  if (bad_print_(random_)) price += either_way(noise_.bad_print_size);
  if (noise_.price_step <= 0) return price;
  // Dividing by 100 rather than multiplying by 0.01 gives the double nearest to the decimal.
  const double prices_per_unit = 1 / noise_.price_step;
  return std::round(price * prices_per_unit) / prices_per_unit;
}

}  // namespace tickfit
