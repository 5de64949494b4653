#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace tickfit {

/// A state, a drift or a choice of parameters. Where there is only one number, the second is 0.
using drift_point = std::array<double, 2>;

/// The b of dX = b(X; theta) dt + sigma dB, in one or two dimensions. One thread at a time may use an object.
class drift_function {
public:
  virtual ~drift_function() = default;
  [[nodiscard]] virtual std::size_t dimension() const noexcept = 0;
  virtual void set_parameters(const drift_point& theta) noexcept = 0;
  /// It must depend on the state and the parameters alone. It may be NaN or infinite.
  [[nodiscard]] virtual drift_point at(drift_point state) noexcept = 0;
};

/// The sigma dB of that equation: an independent fractional Brownian motion for each coordinate.
struct drift_noise {
  double hurst = 0.5;
  drift_point sigma{1, 1};

  bool operator==(const drift_noise&) const = default;
};

/// A row of values for each coordinate.
using drift_samples = std::vector<std::vector<double>>;

/// Samples `dt` apart, from a stationary start if there is one, else from 0. The seed fixes them.
/// Throws std::invalid_argument if the path diverges, or needs more than `max_fractional_draw` substeps.
[[nodiscard]] drift_samples drift_path(drift_function& drift, const drift_noise& noise, double dt, std::size_t count,
                                       std::uint64_t seed);

}  // namespace tickfit
