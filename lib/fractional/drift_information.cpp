#include "fractional/drift_information.hpp"

#include "tickfit/numeric/fractional_noise.hpp"

#include <numeric>

namespace tickfit {
namespace {

constexpr std::size_t max_steps = std::size_t{1} << 18U;
constexpr std::size_t output_stride = 8;  // about one relaxation time: nearer outputs add little

/// The whitened derivative of the drift in one parameter, in units of sigma; one coordinate after another.
std::vector<double> whitened_gradient(const drift_samples& path, drift_function& drift, const drift_noise& noise,
                                      const drift_point& theta, std::size_t which, double nudge) {
  const std::size_t count = std::min(path[0].size(), max_steps);
  drift_samples gradient(path.size(), std::vector<double>(count));
  for (const double side : {-nudge, nudge}) {
    drift_point nudged = theta;
    nudged[which] += side;
    drift.set_parameters(nudged);
    for (std::size_t i = 0; i < count; ++i) {
      const drift_point value = drift.at({path[0][i], path.size() == 2 ? path[1][i] : 0});
      for (std::size_t c = 0; c < path.size(); ++c) gradient[c][i] += value[c] / (2 * side * noise.sigma[c]);
    }
  }
  auto taps = whitening_filter(noise.hurst);
  std::ranges::reverse(taps);
  std::vector<double> outputs;
  outputs.reserve(path.size() * count / output_stride);
  for (const std::vector<double>& row : gradient) {
    for (std::size_t i = 0; i + taps.size() <= count; i += output_stride)
      outputs.push_back(std::transform_reduce(taps.begin(), taps.end(), &row[i], 0.0));
  }
  return outputs;
}

}  // namespace

double lan_information::least_error(std::size_t which, double span) const noexcept {
  const double taken_by_other = cross == 0 ? 0 : cross * cross / diagonal[1 - which];
  return 1 / std::sqrt(span * (diagonal[which] - taken_by_other));
}

lan_information lan_information::along(const drift_samples& path, double step, drift_function& drift,
                                       const drift_noise& noise, const drift_point& theta, const drift_point& nudges) {
  std::array<std::vector<double>, 2> gradients;
  for (std::size_t j = 0; j < gradients.size(); ++j) {
    if (nudges[j] != 0) gradients[j] = whitened_gradient(path, drift, noise, theta, j, nudges[j]);
  }
  const double scale =
      std::pow(step, 1 - 2 * noise.hurst) * static_cast<double>(path.size()) / static_cast<double>(gradients[0].size());
  const auto product = [&](std::size_t i, std::size_t j) {
    return scale * std::transform_reduce(gradients[j].begin(), gradients[j].end(), gradients[i].begin(), 0.0);
  };
  return {{product(0, 0), product(1, 1)}, product(0, 1)};
}

}  // namespace tickfit
