#pragma once
#include "tickfit/fractional/drift_function.hpp"
#include "tickfit/window/robust_scale.hpp"

#include <optional>

namespace tickfit {

/// Fractional Gaussian noise of unit variance, a row for each coordinate. Being self-similar, it serves any step.
using drift_shocks = std::vector<std::vector<float>>;

/// The fewest shocks that `find_pace` needs.
inline constexpr std::size_t pilot_steps = 4096;

[[nodiscard]] drift_shocks draw_shocks(double hurst, std::size_t dimension, std::size_t count, std::uint64_t seed);

/// Where a path starts, and the length of its steps.
struct drift_pace {
  drift_point start{};
  double step = 1;
};

/// Fills `path` with one improved Euler step for each of its values. False if it overflows or becomes NaN.
[[nodiscard]] bool integrate(drift_function& drift, const drift_noise& noise, const drift_pace& pace,
                             const drift_shocks& shocks, drift_samples& path) noexcept;

/// A path that has been found to stay in one place.
struct stationary_run {
  drift_pace pace;
  std::array<robust_scale, 2> scales{};
  double relaxation_time = 0;  ///< 1 / kappa of the fOU process with the same spread and noise
};

/// Fills `path` with a step for each shock, each a tenth of the drift's own time scale, which is sought from
/// `first_step`. Empty if the path diverges or wanders off.
[[nodiscard]] std::optional<stationary_run> run_stationary(drift_function& drift, const drift_noise& noise,
                                                           double first_step, const drift_shocks& shocks,
                                                           drift_samples& path);

/// Whether the drift has a stationary law, judged by one short path.
[[nodiscard]] std::optional<stationary_run> probe_drift(drift_function& drift, const drift_noise& noise,
                                                        double first_step, std::uint64_t seed);

}  // namespace tickfit
