#include "fractional/fou_law.hpp"

#include "numeric/mittag_leffler.hpp"

namespace tickfit {
namespace {

template <int Size> using values = Eigen::Array<double, Size, 1>;

/// The logarithm, kept finite at lag 0.
template <int Size> values<Size> finite_log(const values<Size>& x) noexcept {
  return x.max(1e-300).log();
}

/// One less the autocorrelation at x = rate × lag (Cheridito, Kawaguchi and Maejima 2003):
/// Σ x^(2H+2k) / Γ(2H+2k+1) - (cosh x - 1), or, where those two cancel, its asymptotic series.
class fou_decorrelation {
public:
  /// For arguments from `least` to `largest`.
  fou_decorrelation(double hurst, double least, double largest) noexcept : power_(2 * hurst) {
    fractional_[0] = 1;
    if (least >= series_limit) return;
    for (int k = 1, terms = terms_for(largest); k <= terms; ++k)
      fractional_[k] = fractional_[k - 1] * (1 / ((power_ + 2 * k) * (power_ + 2 * k - 1)));
  }

  /// `x` ascends, and `leading` is x^(2H) / Γ(2H+1).
  template <int Size>
  [[nodiscard, gnu::flatten]] values<Size> operator()(const values<Size>& x,
                                                      const values<Size>& leading) const noexcept {
    values<Size> made = values<Size>::Zero();
    if (x[0] < series_limit) {
      const values<Size> near = x.min(series_limit).square();
      values<Size> fractional = values<Size>::Zero();
      values<Size> whole = values<Size>::Zero();
      for (int k = terms_for(x[Size - 1]); k > 0; --k) {
        fractional = (fractional + fractional_[k]) * near;
        whole = (whole + cosh_terms[static_cast<std::size_t>(k)]) * near;
      }
      made = leading * (1 + fractional) - whole;
      if (x[0] == 0) made[0] = 0;
    }
    if (x[Size - 1] < series_limit) return made;
    const values<Size> far = x.max(series_limit).square().inverse();
    values<Size> tail = values<Size>::Zero();
    for (int k = asymptotic_terms; k > 0; --k) tail = (1 + tail) * far * ((power_ - 2 * k + 2) * (power_ - 2 * k + 1));
    values<Size> asymptotic = 1 - leading * tail;
    if (x[0] >= series_limit) return asymptotic;
    return (x < series_limit).select(made, asymptotic);
  }

private:
  static constexpr double series_limit = 18;
  static constexpr int asymptotic_terms = 5;
  static constexpr int fewest_terms = 9;
  static constexpr double terms_per_unit = 1.5;  // of x; what they leave out is less than the rounding
  static constexpr int most_terms = fewest_terms + static_cast<int>(terms_per_unit * series_limit);
  static constexpr std::array<double, most_terms + 1> cosh_terms = [] {
    std::array<double, most_terms + 1> terms{1};
    for (std::size_t k = 1; k < terms.size(); ++k) terms[k] = terms[k - 1] / static_cast<double>(2 * k * (2 * k - 1));
    return terms;
  }();

  static int terms_for(double x) noexcept {
    return x < series_limit ? fewest_terms + static_cast<int>(terms_per_unit * x) : most_terms;
  }

  double power_;
  values<most_terms + 1> fractional_ = values<most_terms + 1>::Zero();
};

/// A law with the factors that all its formulas share.
struct prepared_law : fou_law {
  explicit prepared_law(const fou_law& law) noexcept
      : fou_law(law), gamma(std::tgamma(2 * hurst + 1)),
        stationary(step_variance * gamma / (2 * std::pow(rate, 2 * hurst))) {}

  /// The decorrelation at ascending lags.
  template <int Size> [[nodiscard]] values<Size> apart(const values<Size>& lags) const noexcept {
    const values<Size> x = lags * rate;
    return apart_at<Size>(x, finite_log(x));
  }

  /// Likewise at x = rate × lag, given its logarithms.
  template <int Size>
  [[nodiscard]] values<Size> apart_at(const values<Size>& x, const values<Size>& log_x) const noexcept {
    if (kou) {
      const mittag_leffler correlation(2 * hurst, 1, x[Size - 1]);
      return 1 - x.unaryExpr([&](double each) { return correlation(each); });
    }
    // A piece stays in registers, and takes only the terms that it needs.
    constexpr int piece = std::min(Size, 32);
    static_assert(Size % piece == 0);
    const fou_decorrelation series(hurst, x[0], x[Size - 1]);
    const values<Size> leading = (2 * hurst * log_x).exp() * (1 / gamma);
    values<Size> made;
    for (int first = 0; first < Size; first += piece) {
      made.template segment<piece>(first) = series(values<piece>(x.template segment<piece>(first)),
                                                   values<piece>(leading.template segment<piece>(first)));
    }
    return made;
  }
  [[nodiscard]] double apart(double lag) const noexcept { return apart<1>(values<1>(lag))[0]; }

  [[nodiscard]] double share_of_mean(double count) const noexcept {
    const double x = rate * count;
    if (kou) return 2 * mittag_leffler(2 * hurst, 3, x)(x);
    return 2 * (std::pow(x, 2 * hurst) / gamma - apart(count)) / (x * x);
  }

  [[nodiscard]] fou_vector means(double count) const noexcept {
    const values<fou_statistics> at = apart(values<fou_statistics>{1, 2, 4, 8, 16, 32, 64, 128});
    fou_vector made;
    made.head<max_octaves>() =
        stationary * (8 * at.head<max_octaves>() - 2 * at.tail<max_octaves>()) + noise_gain * noise_variance;
    made[max_octaves] = stationary * (1 - share_of_mean(count)) + noise_variance;
    return made;
  }

  double gamma;       // Γ(2H+1)
  double stationary;  // the variance
};

/// The variance of the window's variance. With t the matrix of the samples' covariances, it is
/// 2 (mean t² - 2 mean (row's mean)² + (mean t)²), here by the trapezium rule on lags that are whole at first
/// and then grow geometrically.
double variance_of_variance(const prepared_law& law, double count, bool centred) noexcept {
  constexpr int nodes = 128;
  constexpr int rows = 16;
  const double node_step = std::log1p(count) / (nodes - 1);
  const values<nodes> places = values<nodes>::LinSpaced(0, nodes - 1);
  const values<nodes> lags = ((places * node_step).exp() - 1).max(places);
  const values<nodes> apart = law.apart(lags);
  // Centring cancels any constant, so one is chosen that leaves little to cancel.
  const values<nodes> correlation = (centred ? law.apart(count / 3) : 1) - apart;
  const values<nodes> squares = correlation.square() * (1 - lags / count);
  values<nodes> integral = values<nodes>::Zero();
  double mean_square = 0;
  for (int i = 1; i < nodes; ++i) {
    const double width = lags[i] - lags[i - 1];
    integral[i] = integral[i - 1] + width * (correlation[i] + correlation[i - 1]) / 2;
    mean_square += width * (squares[i] + squares[i - 1]);
  }
  mean_square /= count;
  // A row's mean is the integral up to its place, plus that up to the rest of the window.
  const values<2 * rows> reaches = (values<2 * rows>::LinSpaced(0, 2 * rows - 1) + 0.5) * (count / (2 * rows));
  const values<2 * rows> reach_nodes = reaches.min((1 + reaches).log() / node_step);
  const auto integral_to = [&](int reach) {
    const int i = std::min(static_cast<int>(reach_nodes[reach]), nodes - 2);
    const double past = reaches[reach] - lags[i];
    const double slope = (correlation[i + 1] - correlation[i]) / (lags[i + 1] - lags[i]);
    return integral[i] + past * (correlation[i] + slope * past / 2);
  };
  values<rows> row_means = values<rows>::Zero();
  for (int row = 0; centred && row < rows; ++row)
    row_means[row] = (integral_to(row) + integral_to(2 * rows - 1 - row)) / count;
  const double variance = law.stationary;
  const double seen_share = 1 - law.share_of_mean(count);
  const double noise = std::max(0.0, law.noise_variance);
  const double spread = mean_square - 2 * row_means.square().mean() + std::pow(row_means.mean(), 2);
  // No variance is known better than that of independent samples.
  const double least = seen_share * seen_share / count;
  return 2 * (variance * variance * std::max(spread, least) + noise * (noise + 2 * variance * seen_share) / count);
}

}  // namespace

double fou_law::variance() const noexcept {
  return prepared_law(*this).stationary;
}

double fou_law::ergodic_rate(double step_variance, double hurst, double variance) noexcept {
  return std::pow(step_variance * std::tgamma(2 * hurst + 1) / (2 * variance), 1 / (2 * hurst));
}

double fou_law::decorrelation(double lag) const noexcept {
  return prepared_law(*this).apart(lag);
}

double fou_law::mean_share(double count) const noexcept {
  return prepared_law(*this).share_of_mean(count);
}

fou_vector fou_law::expected(double count) const noexcept {
  return prepared_law(*this).means(count);
}

fou_matrix fou_law::covariance(double count, bool centred) const noexcept {
  constexpr int size = autocovariance::SizeAtCompileTime;
  const prepared_law law(*this);
  static const autocovariance lags = autocovariance::LinSpaced(0, size - 1);
  static const autocovariance log_lags = finite_log(lags);
  autocovariance samples = -law.stationary * law.apart_at<size>(lags * rate, log_lags + std::log(rate));
  samples[0] += std::max(0.0, noise_variance);
  fou_matrix made;
  made.topLeftCorner<max_octaves, max_octaves>() = octave_covariance(samples) / count;
  values<covariance_lags> pair_shares = 2 * (1 - lags.head<covariance_lags>() * (1 / count)).max(0.0);
  pair_shares[0] = 1;
  const two_sided_autocovariance around(samples);
  for (int octave = 0; octave < max_octaves; ++octave) {
    const int lag = 1 << octave;
    const auto bend_with_level = around.from(lag) - 2 * around.from(0) + around.from(-lag);
    made(octave, max_octaves) = made(max_octaves, octave) = 2 * (pair_shares * bend_with_level.square()).sum() / count;
  }
  made(max_octaves, max_octaves) = variance_of_variance(law, count, centred);
  fou_vector means = law.means(count);
  if (!centred) means[max_octaves] = law.stationary + noise_variance;
  return made.cwiseQuotient(means * means.transpose());
}

}  // namespace tickfit
