#pragma once
#include "tests/support/paths.hpp"
#include "tickfit/window/windowed.hpp"

namespace tickfit::testing {

/// Streams a full window of a path through an estimator, with noise on each coordinate.
template <class Estimator, class Path, class... Options>
auto streamed(Path path, const window_options& window, const market_noise& noise, const Options&... options) {
  windowed<Estimator> made(window, options...);
  noisy_tape tape(noise, 1);
  std::vector<double> sample;
  for (std::size_t i = 0; i < window.window; ++i) {
    if constexpr (std::is_floating_point_v<decltype(path.next())>) {
      sample = {path.next()};
    } else {
      const auto next = path.next();
      sample.assign(next.begin(), next.end());
    }
    for (double& value : sample) value = tape.print(value);
    made.push(sample);
  }
  return made.solve();
}

/// The mean of a parameter over runs, and how often its interval covered the truth.
struct score {
  double truth;
  double sum = 0;
  double covered = 0;
  double runs = 0;

  void add(const parameter& number) {
    sum += value_of(number);
    covered += covers(number, truth) ? 1 : 0;
    ++runs;
  }
  [[nodiscard]] double mean() const { return sum / runs; }
  [[nodiscard]] double coverage() const { return covered / runs; }
};

}  // namespace tickfit::testing
