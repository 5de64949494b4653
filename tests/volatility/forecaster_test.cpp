#include "tests/support/paths.hpp"
#include "tests/support/recorder.hpp"
#include "tickfit/volatility/comovement.hpp"
#include "tickfit/volatility/volatility_alarm.hpp"

#include <utility>

namespace tickfit::testing {
namespace {

using namespace std::chrono_literals;

/// Feeds a forecaster and its alarm with log returns.
class return_feed {
public:
  explicit return_feed(const volatility_options& options) : forecaster(options), step_(options.step.value_or(1s)) {
    push(0);
  }

  void push(double log_return, duration gap = 0s) {
    time_ += step_ + gap;
    log_price_ += log_return;
    const bool was_on = alarm.is_on();
    alarm.push(forecaster, forecaster.push({.time = time_,
                                            .price = 100 * std::exp(log_price_ + noise),
                                            .after_break = gap > 0s,
                                            .midnight = std::chrono::floor<std::chrono::days>(time_)}));
    alarms += int{alarm.is_on() && !was_on};
  }

  void push_normal(std::size_t count, double deviation) {
    for (std::size_t i = 0; i < count; ++i) push(deviation * normal());
  }
  double normal() { return normal_(random); }
  [[nodiscard]] double next() const { return value_of(forecaster.solve().next); }

  volatility_forecaster forecaster;
  volatility_alarm alarm;
  std::mt19937_64 random{1};
  double noise = 0;  // lies over the next price
  int alarms = 0;

private:
  duration step_;
  timestamp time_ = at(14.5 * 3600);
  double log_price_ = 0;
  std::normal_distribution<double> normal_;
};

double size_at(double share_of_session) {
  return 1 + 2 * std::exp(-12 * share_of_session) + 0.8 * std::exp(-15 * (1 - share_of_session));
}

TEST_CASE("the volatility forecast answers from 60 samples, and finds a constant volatility with its quantiles") {
  return_feed feed({});
  feed.push_normal(58, 0.01);
  CHECK(feed.forecaster.solve().status == status::warming);
  feed.push_normal(1, 0.01);
  CHECK(covers(feed.forecaster.solve().next, 0.01));
  feed.push_normal(5000, 0.01);
  const volatility_estimate estimate = feed.forecaster.solve();
  CHECK(value_of(estimate.next) == near(0.01, 0.12));
  CHECK(value_of(estimate.annual) == near(std::sqrt(365) * feed.next(), 1e-12));  // It has traded on Saturdays.
  CHECK(value_of(estimate.q01) == near(-2.33 * feed.next(), 0.1));
  CHECK(value_of(estimate.shortfall) == near(-2.34 * feed.next(), 0.1));
}

TEST_CASE("a bad print moves the volatility forecast for one step, and a crash for longer") {
  return_feed printed({});
  printed.push_normal(1000, 0.01);
  const double before = printed.next();
  return_feed crashed = printed;
  printed.push(-0.3);
  CHECK(printed.next() > 2 * before);
  printed.push(0.3);
  CHECK(printed.next() == near(before, 0.15));
  crashed.push(-0.3);
  crashed.push(0.01);
  CHECK(crashed.next() > 2 * before);
  CHECK(printed.alarms == 0);
}

TEST_CASE("a bad print among the first prices leaves the volatility forecast alone") {
  return_feed feed({});
  feed.push(2);
  feed.push(-2);
  feed.push_normal(200, 0.01);
  CHECK(feed.next() == near(0.01, 0.25));
}

TEST_CASE("a series that crosses zero is forecast in changes, and one that never moves is flat") {
  volatility_forecaster crossing({});
  volatility_forecaster still({});
  const std::vector<double> prices = ou_samples(3000, 0.01, 2);
  for (std::size_t day = 0; day < prices.size(); ++day) {
    const timestamp time = at(86400.0 * static_cast<double>(day));
    crossing.push({.time = time, .price = prices[day] - prices.front() + 1, .midnight = time});
    still.push({.time = time, .price = 5, .midnight = time});
  }
  CHECK(value_of(crossing.solve().relative) == 0);
  CHECK(value_of(crossing.solve().next) == near(1, 0.15));
  CHECK(still.solve().status == status::flat);
}

TEST_CASE("bounce counts in one step's volatility, but not in an hour's") {
  for (const unsigned steps_per_trade : {1U, 10U}) {
    return_feed feed({.step = 1s, .has_noise = true, .horizon = forecast_horizon::of("1h", 1s)});
    double unprinted = 0;
    for (int second = 0; second < 40'000; ++second) {
      unprinted += 1e-4 * feed.normal();
      const bool trades = feed.random() % steps_per_trade == 0;
      if (trades) feed.noise = feed.random() % 2 == 0 ? 4e-4 : -4e-4;
      feed.push(trades ? std::exchange(unprinted, 0) : 0);
    }
    CHECK(std::sqrt(feed.forecaster.next_variance()) == near(1e-4 * std::sqrt(1 + 32.0 / steps_per_trade), 0.4));
    CHECK(feed.next() == near(60e-4, 0.2));
    CHECK(feed.forecaster.solve().flags.has(flag::day_assumed));
  }
}

TEST_CASE("it learns the time of day and the night, and sums a session's variance and its jump") {
  constexpr int bars = 78;
  return_feed feed({.step = 5min});
  double session = 0;
  for (int bar = 1; bar < bars; ++bar) session += std::pow(1e-3 * size_at(bar / double{bars}), 2);
  double at_open = 0;
  double at_night = 0;
  for (int day = 0; day < 200; ++day) {
    at_open = feed.next();
    for (int bar = 1; bar < bars; ++bar) feed.push(1e-3 * size_at(bar / double{bars}) * feed.normal());
    at_night = feed.next();
    feed.push(0.012 * feed.normal(), 24h - bars * 5min);
  }
  CHECK(at_open == near(1e-3 * size_at(1.0 / bars), 0.2));
  CHECK(at_night == near(0.012, 0.2));
  CHECK(value_of(feed.forecaster.solve().annual) == near(std::sqrt(365 * (session + 0.012 * 0.012)), 0.15));
  for (int bar = 1; bar < bars; ++bar) feed.push(bar == 40 ? 0.05 : bar % 2 == 0 ? 1e-3 : -1e-3);
  CHECK(value_of(feed.forecaster.solve().session_variance) == near(0.05 * 0.05 + 76e-6, 1e-9));
  CHECK(value_of(feed.forecaster.solve().session_jumps) == near(0.05 * 0.05, 0.1));
}

TEST_CASE("the alarm is quiet on U-shaped days with bounce and bursts of trades, from the first day on") {
  constexpr int seconds = 23'400;
  int alarms = 0;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    return_feed feed({.step = 1s, .has_noise = true});
    feed.random.seed(seed);
    double unprinted = 0;
    for (int second = 1; second < 5 * seconds; ++second) {
      unprinted += 1e-4 * size_at(second % seconds / double{seconds}) * feed.normal();
      const bool trades = second % seconds == 0 || second / 600 % 5 == 0 || feed.random() % 5 == 0;
      if (trades) feed.noise = feed.random() % 2 == 0 ? 2e-4 : -2e-4;
      feed.push(trades ? std::exchange(unprinted, 0) : 0, second % seconds == 0 ? 24h - seconds * 1s : 0s);
    }
    alarms += feed.alarms;
  }
  CHECK(alarms <= 1);
}

TEST_CASE("the alarm sounds soon after volatility triples, and ends when that has become usual") {
  for (const auto& [step, delay] : {std::pair<duration, std::size_t>{24h, 25}, {1s, 600}}) {
    return_feed feed({.step = step, .has_noise = step == 1s});
    feed.push_normal(20 * delay, 1e-3);
    feed.push_normal(delay, 3e-3);
    CHECK(feed.alarms == 1);
    CHECK(feed.alarm.ratio() > 1.5);
    feed.push_normal(40 * delay, 3e-3);
    CHECK_FALSE(feed.alarm.is_on());
  }
}

TEST_CASE("the intervals of beta and correlation cover, on days and on seconds") {
  for (const duration step : {duration{24h}, duration{10s}}) {
    int betas = 0;
    int correlations = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
      std::mt19937_64 random(seed);
      std::normal_distribution<double> normal;
      comovement moves;
      for (int i = 0; i < 2000; ++i) {
        const double benchmark = normal(random);
        moves.push(1.2 * benchmark + 1.6 * normal(random), benchmark, step);
      }
      betas += int{covers(moves.solve().beta, 1.2)};
      correlations += int{covers(moves.solve().correlation, 0.6)};
    }
    CHECK(std::min(betas, correlations) >= 182);
  }
}

TEST_CASE("a horizon is whole steps or trading days") {
  CHECK(forecast_horizon::of("1h", 5min).count == 12);
  CHECK(forecast_horizon::of("10d", 5min).in_days);
  for (const char* const wrong : {"0", "7m", "1w", "soon", "-3", "1e9"})
    CHECK_THROWS_AS(static_cast<void>(forecast_horizon::of(wrong, 5min)), std::invalid_argument);
}

}  // namespace
}  // namespace tickfit::testing
