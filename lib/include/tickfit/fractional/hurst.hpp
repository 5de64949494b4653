#pragma once
#include "tickfit/fractional/variations.hpp"

#include <optional>

namespace tickfit {

class state_archive;

enum class hurst_method : std::uint8_t {
  noise_aware,  ///< a power law plus quote noise, over lags 1, 2, 4, ..., 64, without bad prints and jumps
  two_scale,    ///< second differences at lags 1 and 2 (Istas and Lang 1997), with yuima's conventions
  ratio,        ///< first differences of every sample and of every second one (Tindel 2015)
  regression,   ///< first differences at lags 1 to `lags` (Gatheral, Jaisson and Rosenbaum 2018)
};

/// A pull towards the mean bends the power law, which lowers H unless it is fitted too. The window's variance shows it.
enum class hurst_pull : std::uint8_t {
  none,
  linear,  ///< on the present level, as in the fractional Ornstein-Uhlenbeck process
  slow,    ///< the same, but one that is too fast to fit is ignored, so that H is then only a start for a search
  kou,     ///< on the whole past, as in Kou's model; for H above 1/2
};

inline constexpr std::size_t max_hurst_lags = 120;

struct hurst_options {
  hurst_method method = hurst_method::noise_aware;
  std::size_t lags = 50;               ///< for `regression`: from 2 to `max_hurst_lags`
  std::size_t coordinate = 0;          ///< of a group
  hurst_pull pull = hurst_pull::none;  ///< for `noise_aware`
};

/// The samples are read as sigma times fractional Brownian motion.
struct hurst_estimate : outcome {
  parameter hurst;
  parameter sigma;
  parameter step_sigma;  ///< sigma dt^hurst: the deviation of one step
  // These two come from the noise-aware method only.
  parameter noise;   ///< the deviation of quote noise
  parameter masked;  ///< the share of samples left out as bad prints or jumps
  /// Kou's friction over mass, per unit of time to the power 2H; only with that pull.
  parameter friction;
};

/// Roughness from quadratic variations. O(1) a sample and a solve; see `windowed` for its use.
class hurst_estimator {
public:
  /// Throws std::invalid_argument if an option is out of range.
  explicit hurst_estimator(const window_options& window, const hurst_options& options = {});

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;
  [[nodiscard]] hurst_estimate solve(const sample_ring& ring) const noexcept;

  /// The variations behind the estimate, shortest lag first.
  [[nodiscard]] std::span<const variation_sum> sums() const noexcept { return sums_; }
  /// Null unless the method is `noise_aware`.
  [[nodiscard]] const print_mask* mask() const noexcept { return mask_ ? &*mask_ : nullptr; }

  void exchange_state(state_archive& archive);

private:
  window_options window_;
  hurst_method method_;
  hurst_pull pull_;
  std::optional<print_mask> mask_;
  std::vector<variation_sum> sums_;
  std::optional<level_sum> levels_;  // only with a pull
};

}  // namespace tickfit
