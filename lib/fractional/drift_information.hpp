#pragma once
#include "fractional/drift_scheme.hpp"

namespace tickfit {

/// The information about the parameters in a unit of time (Liu, Nualart and Tindel 2019).
struct lan_information {
  drift_point diagonal{};
  double cross = 0;

  /// The Cramér-Rao bound on the standard error of one parameter, after watching for the time `span`.
  [[nodiscard]] double least_error(std::size_t which, double span) const noexcept;

  /// From a stationary path with steps of length `step`: the mean square of the drift's gradient, whitened as
  /// the noise would be. The gradient is taken over theta ± `nudges`; a nudge of 0 leaves a parameter out.
  [[nodiscard]] static lan_information along(const drift_samples& path, double step, drift_function& drift,
                                             const drift_noise& noise, const drift_point& theta,
                                             const drift_point& nudges);
};

}  // namespace tickfit
