#include "bench/accuracy/experiment.hpp"

#include "tickfit/engine/engine.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <numeric>

namespace tickfit::study {
namespace {

class closing_estimate final : public estimate_sink, private curve_sink {
public:
  void take(const solve_result& solve) override {
    const estimate& only = solve.estimates.front();
    static_cast<outcome&>(result) = static_cast<const outcome&>(only);
    for (std::size_t i = 0; i < only.parameters.size(); ++i) {
      if (const parameter& value = only.parameters[i]) result.parameters[only.declared[i].name] = *value;
    }
    if (const hedge_ratios& hedge = solve.hedge; !hedge.margins.empty())
      result.parameters["hedge_ratio"] = quantity::symmetric(hedge.ratios.front(), hedge.margins.front() / z_95);
    only.write_curves(*this);
  }

  fitted result;

private:
  void begin_curve(std::string_view name) override { curve_ = name; }
  void column(std::string_view name, std::span<const double> values) override {
    result.curves[curve_ + '.' + std::string(name)].assign(values.begin(), values.end());
  }

  std::string curve_;
};

}  // namespace

fitted run_engine(const path& samples, const fit_settings& settings) {
  engine_settings all;
  series_settings& series = all.defaults;
  series.fits = {settings.fit};
  series.options = settings.options;
  series.step.reset();
  series.dt = settings.dt;
  series.bars = settings.bars;
  series.transform = settings.transform;
  series.window = settings.window > 0 ? settings.window : samples.front().size();
  series.every = UINT32_MAX;
  std::vector<std::string> legs;
  while (legs.size() < samples.size()) legs.push_back(std::to_string(legs.size()));
  if (legs.size() > 1) {
    all.composites = {{"group", legs, series}};
    series.fits.clear();
  }
  closing_estimate sink;
  engine estimator(all, sink);
  for (const std::string& leg : legs) estimator.symbol(leg);
  for (std::size_t i = 0; i < samples.front().size(); ++i) {
    for (symbol_id leg = 0; leg < samples.size(); ++leg)
      estimator.push({timestamp{std::chrono::seconds{i}}, samples[leg][i], leg});
  }
  estimator.finish();
  return sink.result;
}

fitted run_engine(std::span<const tick> ticks, const engine_settings& settings) {
  closing_estimate sink;
  engine estimator(settings, sink);
  for (const char* const symbol : {"0", "1"}) estimator.symbol(symbol);
  estimator.push(ticks);
  estimator.finish();
  return sink.result;
}

path with_noise(path samples, const market_noise& noise, std::uint64_t seed) {
  noisy_tape tape(noise, seed);
  for (auto& coordinate : samples) {
    for (double& sample : coordinate) sample = tape.print(sample);
  }
  return samples;
}

void tally::add(double value) {
  if (!std::isfinite(value)) return;
  ++count_;
  error_sum_ += value - truth_;
  squared_error_sum_ += (value - truth_) * (value - truth_);
}

void tally::add(const fitted& estimate, const std::string& name) {
  const auto found = estimate.parameters.find(name);
  if (found == estimate.parameters.end()) return;
  add(found->second.value);
  covered_ +=
      std::size_t{found->second.low.value_or(-INFINITY) <= truth_ && truth_ <= found->second.high.value_or(INFINITY)};
}

double tally::rmse() const {
  return std::sqrt(squared_error_sum_ / static_cast<double>(count_));
}

std::vector<double> least_squares(std::span<const double> response, const path& regressors,
                                  std::span<const double> weights) {
  const auto size = std::ssize(regressors);
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(size, size);
  Eigen::VectorXd moments = Eigen::VectorXd::Zero(size);
  Eigen::VectorXd row(size);
  for (std::size_t i = 0; i < response.size(); ++i) {
    for (std::size_t k = 0; k < regressors.size(); ++k) row.data()[k] = regressors[k][i];
    const double weight = weights.empty() ? 1 : weights[i];
    gram += (weight * row).lazyProduct(row.transpose());
    moments += weight * response[i] * row;
  }
  const Eigen::VectorXd solution = gram.ldlt().solve(moments);
  return {solution.begin(), solution.end()};
}

double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double covariance_of(std::span<const double> first, std::span<const double> second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0) / static_cast<double>(first.size()) -
         mean_of(first) * mean_of(second);
}

}  // namespace tickfit::study
