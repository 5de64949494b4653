#include "fractional/fou_law.hpp"

#include "numeric/mittag_leffler.hpp"

namespace tickfit {
namespace {

template <int Size> using values = Eigen::Array<double, Size, 1>;

/// One less the autocorrelation at x = rate × lag (Cheridito, Kawaguchi and Maejima 2003):
/// Σ x^(2H+2k) / Γ(2H+2k+1) - (cosh x - 1), or, where those two cancel, its asymptotic series.
template <int Size> values<Size> fou_decorrelation(const values<Size>& x, double hurst) noexcept {
  constexpr double series_limit = 18;
  constexpr int asymptotic_terms = 5;
  const double power = 2 * hurst;
  const values<Size> leading = (power * x.max(1e-300).log()).exp() / std::tgamma(power + 1);
  const values<Size> near = x.min(series_limit).square();
  values<Size> fractional = values<Size>::Ones();
  values<Size> whole = values<Size>::Zero();
  for (int k = 9 + static_cast<int>(2 * std::sqrt(near.maxCoeff())); k > 0; --k) {
    fractional = 1 + fractional * near * (1 / ((power + 2 * k) * (power + 2 * k - 1)));
    whole = (1 + whole) * near * (1.0 / (2 * k * (2 * k - 1)));
  }
  const values<Size> far = x.max(series_limit).square().inverse();
  values<Size> tail = values<Size>::Zero();
  for (int k = asymptotic_terms; k > 0; --k) tail = (1 + tail) * far * ((power - 2 * k + 2) * (power - 2 * k + 1));
  return (x < series_limit).select((x > 0).select(leading * fractional - whole, 0), 1 - leading * tail);
}

template <int Size> values<Size> decorrelation_at(const values<Size>& lags, const fou_law& law) noexcept {
  const values<Size> x = lags * law.rate;
  if (!law.kou) return fou_decorrelation<Size>(x, law.hurst);
  const mittag_leffler correlation(2 * law.hurst, 1, x.maxCoeff());
  return 1 - x.unaryExpr([&](double each) { return correlation(each); });
}

/// The variance of the window's variance. With t the matrix of the samples' covariances, it is
/// 2 (mean t² - 2 mean (row's mean)² + (mean t)²), here by the trapezium rule on lags that are whole at first
/// and then grow geometrically.
double variance_of_variance(const fou_law& law, double count, bool centred) noexcept {
  constexpr int nodes = 128;
  constexpr int rows = 16;
  const double node_step = std::log1p(count) / (nodes - 1);
  const values<nodes> places = values<nodes>::LinSpaced(0, nodes - 1);
  const values<nodes> lags = ((places * node_step).exp() - 1).max(places);
  const values<nodes> apart = decorrelation_at<nodes>(lags, law);
  // Centring cancels any constant, so one is chosen that leaves little to cancel.
  const values<nodes> correlation = (centred ? law.decorrelation(count / 3) : 1) - apart;
  const values<nodes> squares = correlation.square() * (1 - lags / count);
  values<nodes> integral = values<nodes>::Zero();
  double mean_square = 0;
  for (int i = 1; i < nodes; ++i) {
    const double width = lags[i] - lags[i - 1];
    integral[i] = integral[i - 1] + width * (correlation[i] + correlation[i - 1]) / 2;
    mean_square += width * (squares[i] + squares[i - 1]) / count;
  }
  const auto integral_to = [&](double lag) {
    const int i = std::min(static_cast<int>(std::min(lag, std::log1p(lag) / node_step)), nodes - 2);
    const double past = lag - lags[i];
    const double slope = (correlation[i + 1] - correlation[i]) / (lags[i + 1] - lags[i]);
    return integral[i] + past * (correlation[i] + slope * past / 2);
  };
  values<rows> row_means = values<rows>::Zero();
  for (int row = 0; centred && row < rows; ++row) {
    const double place = count * (row + 0.5) / (2 * rows);
    row_means[row] = (integral_to(place) + integral_to(count - place)) / count;
  }
  const double variance = law.variance();
  const double noise = std::max(0.0, law.noise_variance);
  const double spread = mean_square - 2 * row_means.square().mean() + std::pow(row_means.mean(), 2);
  // No variance is known better than that of independent samples.
  const double least = std::pow(1 - law.mean_share(count), 2) / count;
  return 2 * (variance * variance * std::max(spread, least) +
              noise * (noise + 2 * variance * (1 - law.mean_share(count))) / count);
}

}  // namespace

double fou_law::variance() const noexcept {
  return step_variance * std::tgamma(2 * hurst + 1) / (2 * std::pow(rate, 2 * hurst));
}

double fou_law::ergodic_rate(double step_variance, double hurst, double variance) noexcept {
  return std::pow(step_variance * std::tgamma(2 * hurst + 1) / (2 * variance), 1 / (2 * hurst));
}

double fou_law::decorrelation(double lag) const noexcept {
  return decorrelation_at<1>(values<1>(lag), *this)[0];
}

double fou_law::mean_share(double count) const noexcept {
  const double x = rate * count;
  if (kou) return 2 * mittag_leffler(2 * hurst, 3, x)(x);
  return 2 * (std::pow(x, 2 * hurst) / std::tgamma(2 * hurst + 1) - decorrelation(count)) / (x * x);
}

fou_vector fou_law::expected(double count) const noexcept {
  const values<fou_statistics> lags{1, 2, 4, 8, 16, 32, 64, 128};
  const values<fou_statistics> apart = decorrelation_at<fou_statistics>(lags, *this);
  const double stationary = variance();
  fou_vector means;
  means.head<max_octaves>() =
      stationary * (8 * apart.head<max_octaves>() - 2 * apart.tail<max_octaves>()) + noise_gain * noise_variance;
  means[max_octaves] = stationary * (1 - mean_share(count)) + noise_variance;
  return means;
}

fou_matrix fou_law::covariance(double count, bool centred) const noexcept {
  constexpr int size = autocovariance::SizeAtCompileTime;
  autocovariance samples = -variance() * decorrelation_at<size>(autocovariance::LinSpaced(0, size - 1), *this);
  samples[0] += std::max(0.0, noise_variance);
  fou_matrix made;
  made.topLeftCorner<max_octaves, max_octaves>() = octave_covariance(samples, samples) / count;
  for (int octave = 0; octave < max_octaves; ++octave) {
    const int lag = 1 << octave;
    double sum = 0;
    for (int k = 0; k < std::min<double>(covariance_lags, count); ++k) {
      const double bend_with_level = samples[k + lag] - 2 * samples[k] + samples[std::abs(k - lag)];
      sum += (k == 0 ? 1 : 2) * (1 - k / count) * bend_with_level * bend_with_level;
    }
    made(octave, max_octaves) = made(max_octaves, octave) = 2 * sum / count;
  }
  made(max_octaves, max_octaves) = variance_of_variance(*this, count, centred);
  fou_vector means = expected(count);
  if (!centred) means[max_octaves] = variance() + noise_variance;
  return made.cwiseQuotient(means * means.transpose());
}

}  // namespace tickfit
