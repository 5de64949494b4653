#include "tickfit/volatility/comovement.hpp"

#include <algorithm>
#include <cmath>

namespace tickfit {
namespace {

/// How many steps of equal weight would give as steady a mean.
double effective_steps(const moving_averages::values& weights, double count) noexcept {
  double squares = 0;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    for (std::size_t l = 0; l < weights.size(); ++l) {
      const double together = moving_averages::memories[k] + moving_averages::memories[l] - 1;
      squares += weights[k] * weights[l] / std::min(together, count);
    }
  }
  return 1 / squares;
}

}  // namespace

moving_averages::values comovement::weights() const noexcept {
  constexpr double shortest_memory = 12;
  const double in_steps = shortest_memory / ((1 - kept_) * (1 - kept_));
  moving_averages::values made = moving_averages::prior();
  double total = 0;
  for (std::size_t k = 0; k < made.size(); ++k) {
    made[k] *= moving_averages::memories[k] / (moving_averages::memories[k] + in_steps);
    total += made[k];
  }
  for (double& weight : made) weight /= total;
  return made;
}

void comovement::push(double own, double benchmark, duration step) noexcept {
  constexpr std::chrono::duration<double> lag_of_trades = std::chrono::minutes{2};
  constexpr double most_kept = 0.9999;
  constexpr double negligible = 1e-100;  // A standstill must not lead into slow subnormal numbers.
  kept_ = std::clamp(1 - step / lag_of_trades, 0.0, most_kept);
  own_ = std::abs(own_) > negligible ? kept_ * own_ + own : own;
  benchmark_ = std::abs(benchmark_) > negligible ? kept_ * benchmark_ + benchmark : benchmark;
  products_.push(own_ * benchmark_);
  own_squares_.push(own_ * own_);
  benchmark_squares_.push(benchmark_ * benchmark_);
  const double long_run = benchmark_squares_.means().back();
  const double residual = own_ - (long_run > 0 ? products_.means().back() / long_run : 0) * benchmark_;
  squared_scores_.push(benchmark_ * benchmark_ * residual * residual);
}

comovement_estimate comovement::solve() const noexcept {
  constexpr double fewest_steps = 60;
  constexpr double fewest_independent = 8;
  constexpr double spent_on_the_fit = 5;
  const moving_averages::values mix = weights();
  const double product = products_.mixed(mix);
  const double own = own_squares_.mixed(mix);
  const double benchmark = benchmark_squares_.mixed(mix);
  if (products_.count() < fewest_steps || !(own > 0 && benchmark > 0)) return {};
  const double overlap = (1 + kept_ * kept_) / (1 - kept_ * kept_);
  const double independent = effective_steps(mix, products_.count()) / overlap;
  if (independent < fewest_independent) return {};

  const double correlation = std::clamp(product / std::sqrt(own) / std::sqrt(benchmark), -1.0, 1.0);
  const double residual = own * (1 - correlation * correlation);
  // Residuals are larger when the benchmark's moves are.
  const double clustering = residual > 0 ? std::max(1.0, squared_scores_.mixed(mix) / benchmark / residual) : 1;
  const double error = std::sqrt(clustering / (independent - spent_on_the_fit));
  const double fisher = std::atanh(correlation);
  return {quantity::symmetric(product / benchmark, error * std::sqrt(residual / benchmark)),
          quantity{correlation, error * (1 - correlation * correlation),
                   std::min(correlation, std::tanh(fisher - z_95 * error)),
                   std::max(correlation, std::tanh(fisher + z_95 * error))}};
}

}  // namespace tickfit
