#pragma once
#include "diffusion/event_sums.hpp"

namespace tickfit {

/// The rate of reversion from `event_sums`, at the shortest span that noise does not distort. Time is in steps.
struct event_fit {
  /// Empty if there are too few events, or one event's level says nothing of the next's.
  [[nodiscard]] static std::optional<event_fit> of(const event_sums::window_totals& totals) noexcept;

  double kappa = 0;  ///< corrected for bias
  double kappa_se = 0;
  double kappa_doubt = 0;       ///< how much lower than its error allows it may be, for noise or bias that is left
  double score = 0;             ///< on the Dickey-Fuller scale of one stretch
  double span = 0;              ///< of the moves that were fitted
  std::size_t rung = 0;         ///< the first at which noise did not show
  bool several_scales = false;  ///< short moves revert clearly faster than long ones
  bool smooth = false;          ///< the moves build up as on a curve
};

/// What the squared moves of `event_sums` say. Time is in steps.
class event_variogram {
public:
  /// `totals` must outlive it.
  event_variogram(const event_sums::window_totals& totals, const quantity& kappa) noexcept;

  /// The volatility, leaps included. It is the growth of the squared move between two spans, which noise adds to
  /// alike, over the growth that the reversion allows. Empty if there are too few events.
  [[nodiscard]] parameter volatility() const noexcept;
  /// The same between the spans of a rung and the next, without the leaps.
  [[nodiscard]] double diffusion_at(std::size_t rung) const noexcept { return std::sqrt(variance_at(rung, kappa_)); }
  /// The most that chance allows that to be.
  [[nodiscard]] double most_diffusion_at(std::size_t rung) const noexcept;
  /// The root mean square move from one event to the next, per root of a step.
  [[nodiscard]] double step_size() const noexcept { return std::sqrt(mean_square(0) / growth(0, 0)); }
  /// The most that the variance of the noise in a print may be.
  [[nodiscard]] double noise_variance(double least_volatility) const noexcept;
  /// Whether the moves from one event to the next are like normal ones of one size.
  [[nodiscard]] bool is_plain() const noexcept;
  [[nodiscard]] bool is_mostly_leaps() const noexcept;

private:
  [[nodiscard]] double mean_square(std::size_t rung) const noexcept;
  /// The mean square of a rung's move for a unit of volatility.
  [[nodiscard]] double growth(std::size_t rung, double kappa) const noexcept;
  [[nodiscard]] double variance_at(std::size_t rung, double kappa) const noexcept;
  [[nodiscard]] double error_at(std::size_t rung) const noexcept;
  [[nodiscard]] double leap_variance() const noexcept;

  const event_sums::window_totals* totals_;
  double kappa_;
  double least_kappa_;
  double most_kappa_;
  bool has_noise_ = false;
  std::size_t rung_ = 0;
};

}  // namespace tickfit
