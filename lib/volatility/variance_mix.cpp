#include "tickfit/volatility/variance_mix.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace tickfit {
namespace {

constexpr double trend_memory = 12;
constexpr double longest_mean = 1000;
constexpr double most_usual_squares = 144;

using by_memory = Eigen::Array<double, moving_averages::size, 1>;

auto array_of(const moving_averages::values& values) noexcept {
  return by_memory::Map(values.data());
}

/// Within 2e-7 of exp(x) for |x| <= 0.5, and far closer for the usual |x| of 0.05. Its terms do not wait for each
/// other.
[[gnu::always_inline]] inline by_memory exp_of_small(const by_memory& x) noexcept {
  const by_memory square = x.square();
  const by_memory low = (1 + x) + square * (1.0 / 2 + x * (1.0 / 6));
  const by_memory high = (1.0 / 24 + x * (1.0 / 120)) + square * (1.0 / 720 + x * (1.0 / 5040));
  return low + square.square() * high;
}

double total_of(const moving_averages::values& values) noexcept {
  return array_of(values).sum();
}

}  // namespace

const moving_averages::values& moving_averages::prior() noexcept {
  static const values weights = [] {
    constexpr double decay = -0.15;
    values made;
    std::ranges::transform(memories, made.begin(), [](double memory) { return std::pow(memory, decay); });
    made.front() = 0;
    const double total = total_of(made);
    for (double& weight : made) weight /= total;
    return made;
  }();
  return weights;
}

double moving_averages::mixed(const values& weights) const noexcept {
  return (array_of(weights) * array_of(means_)).sum();
}

double variance_mix::level(double steps) const noexcept {
  constexpr double fading_of_memory = 0.4;
  constexpr double fading_of_trend = 0.5;
  if (steps == 1) return next_;
  moving_averages::values weights;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const double memory = moving_averages::memories[k];
    weights[k] = weights_[k] * memory / (memory + fading_of_memory * (steps - 1));
  }
  const double trend_left = trend_memory / (trend_memory + fading_of_trend * (steps - 1));
  return squares_.mixed(weights) / total_of(weights) * std::exp(leverage_ * trend_ * trend_left);
}

double variance_mix::leverage_factor() const noexcept {
  return std::exp(leverage_ * trend_);
}

[[gnu::always_inline]] inline void variance_mix::update_next(double factor) noexcept {
  constexpr double smallest = 1e-240;  // below it, a long standstill would lead into slow subnormal numbers
  next_ = squares_.mixed(weights_) / total_of(weights_) * factor;
  if (!(next_ > smallest)) next_ = 0;
}

struct variance_mix::step {
  double move;
  double square;  ///< as it is counted
  bool learns;
  double error = 0;  ///< of the forecast, in its own deviations
};

[[gnu::always_inline]] inline variance_mix::step variance_mix::begin_step(double move) noexcept {
  constexpr double left_of_a_print = 0.25;
  constexpr double suspect_square = 36;
  if (std::abs(move + spike_) < left_of_a_print * std::abs(spike_)) {
    squares_.take_back(excess_);
    move += spike_;
  }
  spike_ = 0;
  step made{move, move * move, is_ready()};
  if (!made.learns) return made;
  const double usual = std::max(next_, squares_.means().back()) / moving_share_;
  made.square = std::min(made.square, most_usual_squares * usual);
  if (made.square > suspect_square * usual) {
    spike_ = move;
    excess_ = made.square - next_;
  }
  return made;
}

/// This and `learn_weights` are a step of gradient ascent on the normal likelihood.
[[gnu::always_inline]] inline void variance_mix::learn_leverage(step& made) noexcept {
  constexpr double largest_ratio = 64;
  constexpr double slowing_steps = 3000;
  constexpr double leverage_rate = 0.003;
  constexpr double largest_scaled_move = 3;
  constexpr double largest_leverage = 2;
  constexpr double least_error_variance = 1e-6;  // where all moves are alike
  if (!made.learns) return;
  const double error = std::min(made.move * made.move / next_, largest_ratio / moving_share_) - 1;
  error_variance_ += (error * error - error_variance_) * (1 / std::min(steps(), longest_mean));
  made.error = error / std::sqrt(std::max(error_variance_, least_error_variance) * (1 + steps() / slowing_steps));

  leverage_ = std::clamp(leverage_ + leverage_rate * made.error * trend_, -largest_leverage, largest_leverage);
  const double scaled = std::clamp(made.move / std::sqrt(next_), -largest_scaled_move, largest_scaled_move);
  trend_ += scaled * (1 / std::sqrt(trend_memory / 2)) - trend_ * (1 / trend_memory);
}

[[gnu::always_inline]] inline void variance_mix::learn_weights(const step& made) noexcept {
  constexpr double weight_rate = 0.04;
  constexpr double largest_change = 0.5;
  constexpr double least_of_prior = 0.2;
  if (!made.learns) return;
  const double mixed = squares_.mixed(weights_);
  const by_memory gradient = array_of(squares_.means()) * (mixed > 0 ? 1 / mixed : 0) - 1;
  const by_memory changes = (weight_rate * made.error * gradient).max(-largest_change).min(largest_change);
  const by_memory grown = array_of(weights_) * exp_of_small(changes);
  by_memory::Map(weights_.data()) =
      (grown * (1 / grown.sum())).max(least_of_prior * array_of(moving_averages::prior()));
}

[[gnu::always_inline]] inline void variance_mix::count_step(const step& made) noexcept {
  constexpr double least_share = 1e-9;
  squares_.push(made.square);
  if (!opening_.is_judged) [[unlikely]]
    judge_opening(made.move * made.move);
  moving_share_ += ((made.move != 0 ? 1 : 0) - moving_share_) / std::min(steps() + 1, longest_mean);
  moving_share_ = std::max(moving_share_, least_share);
}

void variance_mix::push(double move) noexcept {
  step made = begin_step(move);
  learn_leverage(made);
  learn_weights(made);
  count_step(made);
  update_next(leverage_factor());
}

[[gnu::flatten]] void variance_mix::push_both(variance_mix& first, double first_move, variance_mix& second,
                                              double second_move) noexcept {
  step of_first = first.begin_step(first_move);
  step of_second = second.begin_step(second_move);
  first.learn_leverage(of_first);
  second.learn_leverage(of_second);
  first.learn_weights(of_first);
  second.learn_weights(of_second);
  const double first_factor = first.leverage_factor();
  const double second_factor = second.leverage_factor();
  first.count_step(of_first);
  second.count_step(of_second);
  first.update_next(first_factor);
  second.update_next(second_factor);
}

/// A bad print among the first prices would weigh on the slow averages for good, so they start afresh without it.
[[gnu::noinline]] void variance_mix::judge_opening(double square) noexcept {
  constexpr double fewest_moves = 12;
  auto& [moves, largest, second, rest, is_judged] = opening_;
  moves += square > 0 ? 1 : 0;
  rest += std::min(square, second);
  second = std::clamp(square, second, largest);
  largest = std::max(square, largest);
  is_judged = moves >= fewest_moves && is_ready();
  if (!is_judged) return;
  const double usual = rest / (moves - 2);
  if (largest > most_usual_squares * usual) squares_.set_all(usual * moves / steps());
}

void variance_mix::push_night(double square) noexcept {
  spike_ = 0;
  squares_.revise(square);
  update_next(leverage_factor());
}

void variance_mix::rescale(double factor) noexcept {
  squares_.scale(factor * factor);
  for (double* const square : {&opening_.largest, &opening_.second, &opening_.rest}) *square *= factor * factor;
  spike_ *= factor;
  excess_ *= factor * factor;
  update_next(leverage_factor());
}

}  // namespace tickfit
