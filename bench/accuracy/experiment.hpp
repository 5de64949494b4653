#pragma once
#include "tickfit/engine/settings.hpp"
#include "tickfit/simulate/paths.hpp"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace tickfit::study {

/// A row of samples for each coordinate.
using path = std::vector<std::vector<double>>;

/// The engine's closing estimate.
struct fitted : outcome {
  std::map<std::string, quantity> parameters;
  std::map<std::string, std::vector<double>> curves;  ///< keyed "curve.column"
};

struct fit_settings {
  std::string fit;
  fit_options options = {};
  double dt = 1;
  bool bars = true;
  tickfit::transform transform = transform::level;
  std::size_t window = 0;  ///< 0 for the path's length
};

/// Streams a path through the real engine, a tick for each sample.
[[nodiscard]] fitted run_engine(const path& samples, const fit_settings& settings);

/// Streams ticks of the symbols "0" and "1" through an engine that has one series, with one fit.
[[nodiscard]] fitted run_engine(std::span<const tick> ticks, const engine_settings& settings);

template <class Source> [[nodiscard]] path draw(Source source, std::size_t count) {
  path samples;
  for (std::size_t i = 0; i < count; ++i) {
    const auto next = source.next();
    std::span<const double> values;
    if constexpr (std::is_floating_point_v<decltype(next)>) {
      values = {&next, 1};
    } else {
      values = next;
    }
    samples.resize(values.size());
    for (std::size_t c = 0; c < values.size(); ++c) samples[c].push_back(values[c]);
  }
  return samples;
}

/// Each coordinate gets its own draws of the noise.
[[nodiscard]] path with_noise(path samples, const market_noise& noise, std::uint64_t seed);

/// The estimates of one parameter over many runs.
class tally {
public:
  explicit tally(double truth) : truth_(truth) {}

  void add(double value);
  /// Counts nothing if the parameter is absent.
  void add(const fitted& estimate, const std::string& name);

  [[nodiscard]] double truth() const { return truth_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] double bias() const { return error_sum_ / static_cast<double>(count_); }
  [[nodiscard]] double rmse() const;
  [[nodiscard]] double coverage() const { return static_cast<double>(covered_) / static_cast<double>(count_); }

private:
  double truth_;
  std::size_t count_ = 0;
  std::size_t covered_ = 0;
  double error_sum_ = 0;
  double squared_error_sum_ = 0;
};

/// Least squares of `response` on the rows of `regressors`, with `weights` if any.
[[nodiscard]] std::vector<double> least_squares(std::span<const double> response, const path& regressors,
                                                std::span<const double> weights = {});

[[nodiscard]] double mean_of(std::span<const double> values);
[[nodiscard]] double covariance_of(std::span<const double> first, std::span<const double> second);

}  // namespace tickfit::study
