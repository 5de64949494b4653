#include "tickfit/fractional/drift_inputs.hpp"

#include "tickfit/core/state_archive.hpp"

namespace tickfit {
namespace {

constexpr double steps_per_unit = 100;  // of H, and of the logarithm of a step's noise

double rounded(double value) noexcept {
  return std::round(value * steps_per_unit) / steps_per_unit;
}

/// The mean square of a second difference, over that of a step.
double second_difference_gain(double hurst) noexcept {
  return 4 - std::pow(4, hurst);
}

}  // namespace

drift_inputs::drift_inputs(const window_options& window, std::optional<double> hurst, std::optional<double> sigma,
                           hurst_pull pull)
    : dt_(window.dt), hurst_(hurst), sigma_(sigma) {
  if (hurst && sigma) {
    held_ = values{{*hurst, {*sigma, *sigma}}};
    state_.status = status::ok;
    return;
  }
  estimators_.reserve(window.dimension);
  for (std::size_t c = 0; c < window.dimension; ++c)
    estimators_.emplace_back(window, hurst_options{.coordinate = c, .pull = pull});
}

void drift_inputs::advance(const sample_ring& ring) noexcept {
  for (hurst_estimator& each : estimators_) each.advance(ring);
  if (estimated() && clock_.completes_block(ring) && ring.head() >= next_review_) review(ring);
}

void drift_inputs::rebuild(const sample_ring& ring) noexcept {
  if (!estimated()) return;
  for (hurst_estimator& each : estimators_) each.rebuild(ring);
  clock_.reset(ring);
  held_.reset();
  review(ring);
}

void drift_inputs::review(const sample_ring& ring) noexcept {
  constexpr std::uint64_t shortest_rest = 1024;
  const std::optional<values> fresh = estimate(ring);
  if (!fresh || !held_ || !still_holds(*held_, *fresh)) {
    held_ = fresh;
  } else {
    held_ = values{held_->noise, fresh->hurst_se, fresh->log_step_sigma_se};
  }
  const std::uint64_t head = ring.head();
  const std::uint64_t window = ring.window();
  next_review_ = !fresh          ? head + min_samples
                 : head < window ? std::min(2 * head, window)
                                 : head + std::max(window / 2, shortest_rest);
}

std::optional<drift_inputs::values> drift_inputs::estimate(const sample_ring& ring) noexcept {
  constexpr double lowest_hurst = 0.02;
  constexpr double highest_hurst = 0.98;
  const auto count = static_cast<double>(estimators_.size());
  state_ = {};
  values found{{0, {1, 1}}};
  drift_point variations{};
  for (std::size_t c = 0; c < estimators_.size(); ++c) {
    const hurst_estimate one = estimators_[c].solve(ring);
    state_.status = one.status;
    if (!one.hurst || !one.step_sigma || !(one.step_sigma->value > 0)) {
      if (one.status == status::ok) state_.status = status::unresolved;
      return std::nullopt;
    }
    for (const flag caveat : {flag::stale_samples, flag::coarse_step, flag::looks_like_increments})
      state_.flags.set(caveat, one.flags.has(caveat));
    found.noise.hurst += one.hurst->value / count;
    variations[c] = std::pow(one.step_sigma->value, 2) * second_difference_gain(one.hurst->value);
    if (!hurst_) found.hurst_se += one.hurst->se.value_or(0) / (count * std::sqrt(count));
    if (!sigma_) found.log_step_sigma_se += one.step_sigma->se.value_or(0) / (one.step_sigma->value * count);
  }
  const double hurst = hurst_.value_or(std::clamp(rounded(found.noise.hurst), lowest_hurst, highest_hurst));
  found.noise.hurst = hurst;
  for (std::size_t c = 0; c < estimators_.size(); ++c) {
    const double log_step_sigma = rounded(std::log(variations[c] / second_difference_gain(hurst)) / 2);
    found.noise.sigma[c] = sigma_.value_or(std::exp(log_step_sigma) / std::pow(dt_, hurst));
  }
  return found;
}

bool drift_inputs::still_holds(const values& old, const values& fresh) const noexcept {
  const double hurst_change = fresh.noise.hurst - old.noise.hurst;
  bool holds = std::abs(hurst_change) <= fresh.hurst_se;
  for (std::size_t c = 0; c < estimators_.size() && !sigma_; ++c) {
    const double log_step_change = std::log(fresh.noise.sigma[c] / old.noise.sigma[c]) + hurst_change * std::log(dt_);
    holds = holds && std::abs(log_step_change) <= fresh.log_step_sigma_se;
  }
  return holds;
}

void drift_inputs::exchange_state(state_archive& archive) {
  archive(estimators_, held_, state_, clock_, next_review_);
}

}  // namespace tickfit
