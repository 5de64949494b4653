#include "diffusion/lag_choice.hpp"

#include <cmath>

namespace tickfit {
namespace {

constexpr double min_instrument_strength = 50;
/// Below this persistence a longer lag would see nothing but the stationary law.
constexpr double fast_persistence = 0.75;

/// How far the log of the variance growth may fall short by chance.
double noise_allowance(const lag_fit& fit) noexcept {
  constexpr double least = 0.05;
  constexpr double errors = 2.5;
  constexpr double variance_per_lag = 3.5;
  return std::max(least, errors * std::sqrt(variance_per_lag * fit.lag / fit.pairs));
}

}  // namespace

lag_choice::lag_choice(const lag_ladder& ladder, const sample_ring& ring, const window_options& options) noexcept
    : ladder_(&ladder), ring_(&ring), rungs_(lag_ladder::rungs(ring)), averaged_(options.averaged) {
  for (; rung_ < rungs_; ++rung_) {
    const std::optional<lag_fit>& fit = fit_at(rung_);
    if (!fit) continue;
    chosen_ = *fit;
    if ((rung_ == 0 && fit->instrument_strength < min_instrument_strength) ||
        fit->persistence() <= too_fast_persistence) {
      status_ = status::too_fast;
      return;
    }
    if (fit->persistence() < fast_persistence) {
      caveat_ = flag::noise_in_sigma;
    } else if (!options.bars && rung_ + 1 == rungs_) {
      caveat_ = flag::noise_not_ruled_out;
    } else if (!options.bars) {  // on bars the test would take real short swings for noise
      const std::optional<double> growth = variance_growth();
      if (!growth || -std::log(*growth) > noise_allowance(*fit)) continue;
    }
    status_ = status::ok;
    return;
  }
}

const std::optional<lag_fit>& lag_choice::fit_at(std::size_t rung) noexcept {
  for (; fitted_ <= rung; ++fitted_) fits_[fitted_] = fit_lag(ladder_->table(*ring_, fitted_), averaged_);
  return fits_[rung];
}

std::optional<double> lag_choice::variance_growth() noexcept {
  if (rung_ + 1 == rungs_) return std::nullopt;
  const std::optional<lag_fit>& longer = fit_at(rung_ + 1);
  if (!longer) return std::nullopt;
  const double kept = std::pow(std::min(chosen_.persistence(), 1.0), 2);
  return longer->noise_variance / (chosen_.noise_variance * (1 + kept * (1 + kept * (1 + kept))));
}

std::optional<lag_fit> lag_choice::shorter() const noexcept {
  return rung_ > 0 ? fits_[rung_ - 1] : std::nullopt;
}

bool lag_choice::smooth() noexcept {
  constexpr double max_growth = 2.5;  // a diffusion gives 1, and a differentiable curve 4
  return variance_growth().value_or(1) > max_growth;
}

}  // namespace tickfit
