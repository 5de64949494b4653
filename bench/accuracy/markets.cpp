#include "bench/accuracy/markets.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace tickfit::study {
namespace {

class market_dice {
public:
  explicit market_dice(std::uint64_t seed) : random_(seed) {}

  double normal() { return normal_(random_); }
  bool chance(double share) { return share > 0 && std::uniform_real_distribution<double>()(random_) < share; }
  double unit_t3() { return std::student_t_distribution<double>(3)(random_) / std::numbers::sqrt3; }
  int poisson(double mean) { return std::poisson_distribution<int>(mean)(random_); }

private:
  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
};

/// An autoregression of unit variance.
struct unit_factor {
  double next(double shock) {
    const double kept = std::pow(0.5, 1 / half_life);
    value = kept * value + std::sqrt(1 - kept * kept) * shock;
    return value;
  }

  double half_life;
  double value;
};

/// The efficient prices. It fills in what is true of them.
std::vector<double> efficient_prices(const market& made, market_dice& dice, market_path& truth) {
  constexpr double jump_size = 20;
  const double exact = made.kappa > 0 ? std::sqrt(-std::expm1(-2 * made.kappa) / (2 * made.kappa)) : 1;
  unit_factor log_volatility{300, dice.normal()};
  std::vector<double> prices(made.seconds);
  double garch_variance = 1;
  double shock = dice.normal();
  double deviation = 0;
  double diffusive = 0;
  double jumped = 0;
  truth.mean = market_path::level;
  for (std::size_t second = 0; second < made.seconds; ++second) {
    double size = std::sqrt(garch_variance);
    if (made.log_volatility > 0) {
      const double factor = log_volatility.next(-0.6 * shock + 0.8 * dice.normal());
      size *= std::exp(made.log_volatility * (factor - made.log_volatility));
    }
    const double clock = static_cast<double>(second % made.day) / static_cast<double>(made.day);
    if (made.u_shape) size *= (1 + 2 * std::exp(-12 * clock) + 0.8 * std::exp(-15 * (1 - clock))) / 1.286;
    shock = made.heavy_tails ? dice.unit_t3() : dice.normal();
    if (made.garch) garch_variance = 0.01 + garch_variance * (0.92 + (shock < 0 ? 0.11 : 0.03) * shock * shock);
    const double jump = dice.chance(made.jumps) ? jump_size * dice.normal() : 0;
    if (second == 0 && made.kappa > 0) deviation = size * dice.normal() / std::sqrt(2 * made.kappa);
    if (second % made.day == 0 && made.gap > 0) truth.mean += made.gap * dice.normal();
    deviation = std::exp(-made.kappa) * deviation + exact * size * shock + jump;
    prices[second] = truth.mean + deviation;
    diffusive += size * size * (made.heavy_tails ? shock * shock : 1);
    jumped += jump * jump;
  }
  truth.diffusion = std::sqrt(diffusive / static_cast<double>(made.seconds));
  truth.volatility = std::sqrt((diffusive + jumped) / static_cast<double>(made.seconds));
  truth.last = prices.back();
  return prices;
}

/// Adds the last trade of each second that has one.
void add_trades(const market& made, const std::vector<double>& efficient, symbol_id symbol, market_dice& dice,
                std::vector<tick>& ticks) {
  constexpr timestamp first_open{std::chrono::seconds{1'767'623'400}};
  constexpr double burst_size = 100;
  unit_factor busy{30, dice.normal()};
  unit_factor fast{made.fast_half_life, dice.normal()};
  double side = 1;
  for (std::size_t second = 0; second < made.seconds; ++second) {
    const double rate = made.clustered ? made.rate * std::exp(busy.next(dice.normal()) - 0.5) : made.rate;
    const bool at_edge = second % made.day == 0 || second + 1 == made.seconds;
    const int trades = made.rate > 0 ? dice.poisson(rate) + int{at_edge} : 1;
    double price = efficient[second];
    if (made.fast > 0) price += made.fast * fast.next(dice.normal());
    if (trades == 0) continue;
    if (made.bounce > 0 && dice.chance((1 - std::pow(made.flow, trades)) / 2)) side = -side;
    price += made.bounce * side;
    if (dice.chance(made.bad_prints)) price += dice.chance(0.5) ? made.bad_size : -made.bad_size;
    if (second >= made.seconds / 2 && second < made.seconds / 2 + made.burst) price -= burst_size;
    if (made.split_at > 0 && second >= made.split_at) price /= 2;
    if (made.price_step > 0) price = std::round(price / made.price_step) * made.price_step;
    const auto since_open = std::chrono::days{second / made.day} + std::chrono::seconds{second % made.day};
    ticks.push_back({first_open + since_open, price, symbol});
  }
}

}  // namespace

market_path simulate(const market& made, std::uint64_t seed) {
  constexpr double common_size = 3;
  market_dice dice(seed);
  market_path result;
  std::vector<double> prices = efficient_prices(made, dice, result);
  result.efficient = prices;
  if (made.asynchronous) {
    market walk = made;
    walk.kappa = 0;
    market_path ignored;
    std::vector<double> other = efficient_prices(walk, dice, ignored);
    for (std::size_t second = 0; second < made.seconds; ++second) {
      other[second] = market_path::level + common_size * (other[second] - market_path::level);
      prices[second] += market_path::hedge * other[second];
    }
    add_trades(made, other, 1, dice, result.ticks);
  }
  add_trades(made, prices, 0, dice, result.ticks);
  std::ranges::stable_sort(result.ticks, {}, &tick::time);
  if (made.split_at > 0) {
    result.mean /= 2;
    result.last /= 2;
    const double before = static_cast<double>(made.split_at) / static_cast<double>(made.seconds);
    result.diffusion *= std::sqrt(before + (1 - before) / 4);
    result.volatility *= std::sqrt(before + (1 - before) / 4);
  }
  return result;
}

}  // namespace tickfit::study
