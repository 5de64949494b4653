#pragma once
#include <cstdint>
#include <random>

namespace tickfit {

struct ou_parameters {
  double kappa = 0.01;  ///< 0 gives a random walk from `mean`
  double mean = 100;
  double sigma = 0.05;
};

/// An Ornstein-Uhlenbeck path by exact steps, from a stationary start. The seed fixes it.
class ou_path {
public:
  ou_path(const ou_parameters& parameters, double dt, std::uint64_t seed);

  double next();

private:
  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
  double mean_;
  double persistence_;
  double shock_scale_;
  double deviation_ = 0;
};

/// What a market does to a price on its way to the tape. Sizes are in the price's unit.
struct market_noise {
  double bounce = 0;           ///< each print is this far above or below the price
  double bad_print_share = 0;  ///< this share of prints is also ...
  double bad_print_size = 0;   ///< ... this far off, either way
  double price_step = 0;       ///< prints are rounded to a multiple of it; 0 for none
};

/// Applies market noise. It draws its own random numbers, so the path beneath is the same with or without it.
class noisy_tape {
public:
  noisy_tape(const market_noise& noise, std::uint64_t seed);

  double print(double price);

private:
  double either_way(double size) { return (random_() & 1U) != 0 ? size : -size; }

  market_noise noise_;
  std::mt19937_64 random_;
  std::bernoulli_distribution bad_print_;
};

}  // namespace tickfit
