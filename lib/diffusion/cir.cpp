#include "tickfit/diffusion/cir.hpp"

#include "diffusion/reversion_report.hpp"
#include "diffusion/variance_fit.hpp"
#include "tickfit/core/state_archive.hpp"

namespace tickfit {

cir_estimator::cir_estimator(const window_options& options, accumulator_pool* pool)
    : options_(checked(options)), ladder_(options, pool) {}

void cir_estimator::advance(const sample_ring& ring) noexcept {
  ladder_.advance(ring);
  count_negatives(ring);
}

void cir_estimator::rebuild(const sample_ring& ring) noexcept {
  ladder_.rebuild(ring);
  gate_ = 0;
  count_negatives(ring);
}

void cir_estimator::count_negatives(const sample_ring& ring) noexcept {
  const auto count = [&](std::uint64_t first, std::size_t terms, int sign) {
    const double* const values = ring.values(first - 2);
    for (std::size_t i = 0; i < terms; ++i) {
      const double value = values[i + 1];
      if (value < 0 && std::abs(value - values[i]) < gate_ && std::abs(values[i + 2] - value) < gate_)
        negatives_ += sign;
    }
  };
  // About four deviations of a step.
  const double width = ladder_->first_table().column_width();
  const double gate = width > 0 ? lag_table::middle_column * width / 2 : max_magnitude;
  if (gate == gate_) {
    cursor_.advance(ring, count, [] { return false; });
    return;
  }
  gate_ = gate;
  negatives_ = 0;
  cursor_.rebuild(ring, count);
}

cir_estimate cir_estimator::solve(const sample_ring& ring) const noexcept {
  cir_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  if (result.status != status::ok) return result;
  lag_choice choice(*ladder_, ring, options_);
  result.status =
      negatives_ > 0 || ladder_->first_table().levels().centre <= 0 ? status::outside_domain : choice.status();
  if (result.status != status::ok) return result;

  // The exact conditional variance is proportional to X + mean (1 - phi) / (2 phi).
  const lag_fit& plain = choice.fit();
  const hellinger_rows rows(choice.table());
  const double pull_at_zero = std::max(0.0, plain.drift - plain.slope * plain.mean_level);
  const double shift = pull_at_zero / (2 * plain.persistence());
  const double typical = std::abs(plain.mean_level) + shift;
  variance_fit::basis functions = variance_fit::basis::Zero();
  functions.col(0) = (row_levels(choice.table(), rows).max(0) + shift) / typical;
  const std::optional<variance_fit> fit = fit_variance(choice.table(), rows, plain, functions);
  if (!fit || !(fit->coefficients[0] > 0)) {
    result.status = status::unresolved;
    return result;
  }
  lag_fit drift = fit->drift;
  const hellinger_rows::row_array growth =
      hellinger_rows::row_array::Constant(fit->coefficients[0] / (typical * drift.persistence()));
  const skew_bias bias = skew_bias::of(rows, functions * fit->coefficients, growth, choice.table().column_width());
  drift.drift += bias.drift;
  drift.drift_se = std::hypot(drift.drift_se, skew_bias::uncertainty * bias.drift);
  report_reversion(ring, options_, choice, drift, true, result);

  const quote_noise_correction correction = quote_noise_correction::of(choice);
  const double built_up = drift.persistence() * decayed_span(drift.rate(), drift.lag);
  const double sigma_squared =
      correction.variance_factor * (1 + bias.variance_share) * fit->coefficients[0] / typical / built_up / options_.dt;
  const double log_se = correction.error_factor *
                        std::hypot(std::sqrt(fit->covariance(0, 0)) / fit->coefficients[0], drift.slope_se,
                                   skew_bias::uncertainty * bias.variance_share) /
                        2;
  result.sigma = quantity::positive(std::sqrt(sigma_squared), log_se);
  if (!result.mean || !result.kappa || result.mean->value <= 0) return result;
  const double kappa_log_se = result.kappa->se.value_or(0) / result.kappa->value;
  result.feller = quantity::positive(2 * result.kappa->value * result.mean->value / sigma_squared,
                                     std::hypot(kappa_log_se, 2 * log_se));
  return result;
}

void cir_estimator::exchange_state(state_archive& archive) {
  archive(ladder_, cursor_, gate_, negatives_);
}

}  // namespace tickfit
