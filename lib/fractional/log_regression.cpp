#include "fractional/power_law.hpp"

#include <cmath>
#include <cstdlib>

namespace tickfit {
namespace {

constexpr int least_summed_lags = 256;
constexpr int summed_spans = 4;
constexpr int most_summed_lags = summed_spans * max_hurst_lags;

/// Least squares' weights on the logarithm of each lag's mean square.
class regression_weights {
public:
  explicit regression_weights(std::span<const variation_sum> sums) noexcept : size_(static_cast<double>(sums.size())) {
    for (const variation_sum& sum : sums) mean_ += regressor(sum) / size_;
    for (const variation_sum& sum : sums) scatter_ += std::pow(regressor(sum) - mean_, 2);
  }

  [[nodiscard]] double slope(const variation_sum& sum) const noexcept { return (regressor(sum) - mean_) / scatter_; }
  [[nodiscard]] double intercept(const variation_sum& sum) const noexcept { return 1 / size_ - mean_ * slope(sum); }

private:
  static double regressor(const variation_sum& sum) noexcept { return 2 * std::log(sum.kind().lag); }

  double size_;
  double mean_ = 0;
  double scatter_ = 0;
};

/// For Gaussian samples, n times the covariance of two weighted sums of logarithms is twice the inner
/// product, over all lags, of the like sums of the differences' autocorrelations.
void add_errors(power_law& law, std::span<const variation_sum> sums, const regression_weights& weights,
                double count) noexcept {
  const auto longest = static_cast<int>(sums.back().kind().span());
  const int lags = std::max(least_summed_lags, summed_spans * longest);
  const double power = 2 * std::clamp(law.hurst, 0.01, 0.99);
  std::array<double, most_summed_lags + max_hurst_lags> variogram;
  for (int k = 0; k < lags + longest; ++k) variogram.data()[k] = std::pow(k, power);
  const auto at = [&](int lag) { return variogram.data()[std::abs(lag)]; };

  const auto add = [&](double factor, double slope, double intercept) {
    law.hurst_variance += factor * slope * slope / count;
    law.covariance += factor * slope * intercept / count;
    law.intercept_variance += factor * intercept * intercept / count;
  };
  std::array<double, most_summed_lags> slopes{};
  std::array<double, most_summed_lags> intercepts{};
  for (const variation_sum& sum : sums) {
    const auto m = static_cast<int>(sum.kind().lag);
    const auto first_order = [&](int k) { return at(k + m) - 2 * at(k) + at(k - m); };
    const auto covariance = [&](int k) {
      return sum.kind().second_order ? 2 * first_order(k) - first_order(k + m) - first_order(k - m) : first_order(k);
    };
    const double slope = weights.slope(sum) / covariance(0);
    const double intercept = weights.intercept(sum) / covariance(0);
    for (int k = 0; k < lags; ++k) {
      const double value = covariance(k);
      slopes.data()[k] += slope * value;
      intercepts.data()[k] += intercept * value;
      // Taking every second term doubles the share of the even lags, and drops the odd ones.
      if (sum.kind().even_only) add((k == 0 ? 2 : 4) * (k % 2 == 0 ? 1 : -1), slope * value, intercept * value);
    }
  }
  for (int k = 0; k < lags; ++k) add(k == 0 ? 2 : 4, slopes.data()[k], intercepts.data()[k]);
}

}  // namespace

std::optional<power_law> regress_variations(std::span<const variation_sum> sums, const sample_ring& ring) noexcept {
  const regression_weights weights(sums);
  power_law law;
  for (const variation_sum& sum : sums) {
    const variation total = sum.total(ring, nullptr);
    if (!(total.squares > 0)) return std::nullopt;
    const double logarithm = std::log(total.mean_square());
    law.hurst += weights.slope(sum) * logarithm;
    law.intercept += weights.intercept(sum) * logarithm;
  }
  const variation shortest = sums.front().total(ring, nullptr);
  add_errors(law, sums, weights, shortest.count / shortest.tail_factor());
  return law;
}

}  // namespace tickfit
