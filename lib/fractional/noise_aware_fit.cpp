#include "fractional/power_law.hpp"
#include "numeric/leading_inverse.hpp"

#include <Eigen/LU>

namespace tickfit {
namespace {

constexpr int nodes = 99;  // of hurst: 0.01, 0.02, ..., 0.99
constexpr double node_step = 0.01;

struct tables {
  /// The octaves' covariance is quadratic in the variances of a step and of the noise.
  struct covariance_parts {
    octave_matrix step_step;
    octave_matrix step_noise;
  };

  std::array<covariance_parts, (nodes + 1) / 2> parts;  // at every second node
  octave_matrix noise_noise;
  std::array<double, nodes> growth{};  // 4^hurst

  tables() noexcept {
    autocovariance noise = autocovariance::Zero();
    noise[0] = 1;
    noise_noise = octave_covariance(noise);
    for (std::size_t node = 0; node < nodes; ++node) {
      const double hurst = node_step * static_cast<double>(node + 1);
      growth[node] = std::exp2(2 * hurst);
      if (node % 2 != 0) continue;
      autocovariance motion;
      for (int lag = 0; lag < motion.size(); ++lag) motion[lag] = -std::pow(lag, 2 * hurst) / 2;
      parts[node / 2] = {octave_covariance(motion), 2 * octave_covariance(motion, noise)};
    }
  }

  static const tables& get() noexcept {
    static const tables made;
    return made;
  }
};

octave_vector powers_of(double growth) noexcept {
  octave_vector powers;
  powers[0] = 1;
  for (int octave = 1; octave < max_octaves; ++octave) powers[octave] = powers[octave - 1] * growth;
  return powers;
}

/// The inverse of n times the covariance of the mean squares; zero for the octaves that are missing.
octave_matrix weights_for(const noisy_power_law& law, int size) noexcept {
  const tables& known = tables::get();
  const auto& parts = known.parts[static_cast<std::size_t>(std::lround((law.hurst / node_step - 1) / 2))];
  const double step = law.amplitude / bend_variance(law.hurst);
  const double noise = std::max(0.0, law.noise_variance);
  octave_matrix weights =
      step * step * parts.step_step + step * noise * parts.step_noise + noise * noise * known.noise_noise;
  invert_leading(weights, size);
  return weights;
}

/// The weighted fit at a given growth an octave. Its inner products are polynomials in that growth.
class profile {
public:
  struct line {
    double amplitude;
    double floor;
    double explained;  ///< the weighted sum of squares that it accounts for
  };

  profile(const octave_matrix& weights, const octave_vector& data, bool averaged) noexcept
      : law_data_(weights * data), law_floor_(weights.rowwise().sum()), floor_floor_(law_floor_.sum()),
        floor_data_(law_data_.sum()), least_floor_(averaged ? -max_magnitude : 0) {
    for (int i = 0; i < max_octaves; ++i) law_law_.segment<max_octaves>(i) += weights.col(i);
  }

  [[nodiscard]] line at(double growth) const noexcept {
    const double law_law = evaluate(law_law_, growth);
    const double law_data = evaluate(law_data_, growth);
    const double law_floor = evaluate(law_floor_, growth);
    const double inverse = 1 / (law_law * floor_floor_ - law_floor * law_floor);
    const double free_amplitude = (law_data * floor_floor_ - floor_data_ * law_floor) * inverse;
    const double free_floor = (floor_data_ * law_law - law_data * law_floor) * inverse;
    const double floor = free_amplitude > 0 && free_floor > least_floor_ ? free_floor : 0;
    const double amplitude = (law_data - floor * law_floor) / law_law;
    return {amplitude, floor, amplitude * law_data + floor * floor_data_};
  }

private:
  template <class Coefficients> static double evaluate(const Coefficients& coefficients, double x) noexcept {
    double sum = 0;
#pragma GCC unroll 16
    for (int power = Coefficients::SizeAtCompileTime - 1; power >= 0; --power) sum = sum * x + coefficients[power];
    return sum;
  }

  Eigen::Matrix<double, 2 * max_octaves - 1, 1> law_law_ = decltype(law_law_)::Zero();
  octave_vector law_data_;
  octave_vector law_floor_;
  double floor_floor_;
  double floor_data_;
  double least_floor_;
};

noisy_power_law best_of(const profile& fits) noexcept {
  const auto& growth = tables::get().growth;
  std::array<double, nodes> explained;
  for (std::size_t node = 0; node < nodes; ++node) explained[node] = fits.at(growth[node]).explained;
  const auto best = static_cast<std::size_t>(std::ranges::max_element(explained) - explained.begin());
  const bool at_bound = best == 0 || best == nodes - 1;
  auto place = static_cast<double>(best + 1);
  if (!at_bound) {
    const double curvature = 2 * explained[best] - explained[best - 1] - explained[best + 1];
    if (curvature > 0) place += (explained[best + 1] - explained[best - 1]) / (2 * curvature);
  }
  const double hurst = place * node_step;
  const profile::line line = fits.at(std::exp2(2 * hurst));
  return {.amplitude = line.amplitude, .hurst = hurst, .noise_variance = line.floor / noise_gain, .at_bound = at_bound};
}

}  // namespace

void noisy_power_law::prepare() noexcept {
  static_cast<void>(tables::get());
}

noisy_power_law noisy_power_law::fit(const octaves& data, bool averaged) noexcept {
  constexpr int passes = 3;
  const double overall = std::log2(data.mean_squares[data.size - 1]) / (2 * (data.size - 1));
  noisy_power_law law{.amplitude = 1, .hurst = std::clamp(overall, node_step, nodes * node_step)};
  octave_matrix weights;
  for (int pass = 0; pass < passes; ++pass) {
    weights = weights_for(law, data.size);
    law = best_of(profile(weights, data.mean_squares, averaged));
  }
  weights *= data.effective_count;
  Eigen::Matrix<double, max_octaves, 3> slopes;
  slopes.col(0) = law.amplitude * powers_of(std::exp2(2 * law.hurst));
  slopes.col(1) = slopes.col(0).cwiseProduct(octave_vector::LinSpaced(0, (max_octaves - 1) * std::log(4)));
  slopes.col(2).setConstant(noise_gain);
  const Eigen::Matrix<double, max_octaves, 3> weighted = weights.lazyProduct(slopes);
  law.covariance = Eigen::Matrix3d(slopes.transpose().lazyProduct(weighted)).inverse();
  const octave_vector residuals = data.mean_squares - slopes.col(0) - law.noise_variance * slopes.col(2);
  law.misfit = residuals.dot(weights.lazyProduct(residuals));
  return law;
}

}  // namespace tickfit
