#include "tickfit/diffusion/pearson.hpp"

#include "diffusion/reversion_report.hpp"
#include "diffusion/variance_fit.hpp"
#include "numeric/delta_method.hpp"
#include "tickfit/core/state_archive.hpp"

namespace tickfit {
namespace {

/// The drift at the mean level, its slope, and the three coefficients of the increment's variance.
using fitted_terms = Eigen::Matrix<double, 5, 1>;

/// The squared noise per step, as a polynomial in the distance from the mean level, in the levels' robust scale.
struct noise_polynomial {
  double constant;
  double linear;
  double quadratic;

  [[nodiscard]] double at(double y) const noexcept { return constant + (linear + quadratic * y) * y; }
};

/// Undoes the exact conditional moments of a Pearson diffusion over one lag. They are written about the
/// mean level rather than the long-run mean, so that they stay finite as kappa goes to 0.
noise_polynomial noise_of(const fitted_terms& terms, double lag) noexcept {
  constexpr double least = 1e-3;
  const double persistence = std::max(1 + terms[1], least);
  const double rate = -std::log(persistence) / lag;
  const double lambda = std::log(std::max(1 + terms[4] / (persistence * persistence), least)) / lag;
  const double square_rate = 2 * rate - lambda;  // at which the second moment decays
  const double pull = terms[0] / decayed_span(rate, lag);
  // What the drift adds to the variance within the lag is of second order, and is taken at the midpoint.
  const double midway = pull * lag / 2;
  const double linear = terms[3] / (persistence * decayed_span(rate - lambda, lag)) - 2 * lambda * midway;
  return {terms[2] / decayed_span(square_rate, lag) - linear * midway - 4.0 / 3 * lambda * midway * midway, linear,
          lambda};
}

}  // namespace

pearson_estimate pearson_estimator::solve(const sample_ring& ring) const noexcept {
  pearson_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  if (result.status != status::ok) return result;
  lag_choice choice(*ladder_, ring, options_);
  result.status = choice.status();
  if (result.status != status::ok) return result;

  const hellinger_rows rows(choice.table());
  const double scale = choice.table().levels().scale;
  const double origin = choice.fit().mean_level;
  const hellinger_rows::row_array levels = rows.levels() * (choice.table().column_width() / scale);
  variance_fit::basis functions;
  functions << hellinger_rows::row_array::Ones(), levels, levels.square();
  const std::optional<variance_fit> fit = fit_variance(choice.table(), rows, choice.fit(), functions);
  if (!fit) {
    result.status = status::unresolved;
    return result;
  }

  const lag_fit& drift = fit->drift;
  const quote_noise_correction correction = quote_noise_correction::of(choice);
  const hellinger_rows::row_array growth =
      (fit->coefficients[1] + 2 * fit->coefficients[2] * levels) / (scale * drift.persistence());
  const skew_bias bias = skew_bias::of(rows, functions * fit->coefficients, growth, choice.table().column_width());
  const double per_scale = correction.variance_factor / (scale * scale);
  fitted_terms terms;
  terms << (drift.drift + drift.slope * (origin - drift.mean_level)) / scale, drift.slope,
      fit->coefficients * per_scale;
  Eigen::Matrix<double, 5, 5> covariance = Eigen::Matrix<double, 5, 5>::Zero();
  covariance(0, 0) = std::pow(drift.drift_se / scale, 2);
  covariance(1, 1) = std::pow(drift.slope_se, 2);
  covariance.bottomRightCorner<3, 3>() = fit->covariance * std::pow(per_scale * correction.error_factor, 2);
  // Skew is greatest where the noise grows fastest, so it flattens the variance's slope and curvature
  // about three times as much as it lowers the variance on average.
  const double flattening = 3 * bias.variance_share;
  const Eigen::Vector2d lost = flattening * terms.tail<2>();
  terms.tail<2>() += lost;
  covariance.bottomRightCorner<2, 2>() += std::pow(skew_bias::uncertainty, 2) * lost * lost.transpose();

  enum : std::uint8_t { lambda, at_mean_level, p0, p1, least, centre, excess, count };
  const auto reported = [&](const fitted_terms& at) {
    const noise_polynomial noise = noise_of(at, drift.lag);
    const double mean = -at[0] / at[1];
    const double vertex = -noise.linear / (2 * noise.quadratic);
    const double rate = -std::log1p(std::max(at[1], -0.999)) / drift.lag;
    return std::array<double, count>{noise.quadratic,
                                     noise.constant,
                                     noise.at(mean),
                                     noise.linear + 2 * noise.quadratic * mean,
                                     noise.at(vertex),
                                     vertex,
                                     noise.quadratic - 2 * rate};
  };
  const auto values = reported(terms);
  const auto errors = propagated_errors(terms, covariance, reported);
  const auto clearly_positive = [&](std::size_t which) { return values[which] > z_95 * errors[which]; };
  if (clearly_positive(excess) && clearly_positive(lambda)) {
    result.status = status::outside_domain;
    return result;
  }
  report_reversion(ring, options_, choice, drift, true, result);
  const auto in_units = [&](std::size_t which, double unit) {
    return quantity::symmetric(values[which] * unit, errors[which] * unit);
  };
  const auto root_of = [&](std::size_t which) -> parameter {
    if (!(values[which] > 0)) return std::nullopt;
    return quantity::positive(scale * std::sqrt(values[which] / options_.dt), errors[which] / (2 * values[which]));
  };
  result.lambda = in_units(lambda, 1 / options_.dt);
  result.sigma = root_of(at_mean_level);
  if (result.verdict == verdict::reverting) {
    result.p0 = in_units(p0, scale * scale / options_.dt);
    result.p1 = in_units(p1, scale / options_.dt);
  }
  if (clearly_positive(lambda)) {
    result.alpha = root_of(least);
    result.centre = quantity::symmetric(origin + scale * values[centre], scale * errors[centre]);
  }
  return result;
}

void pearson_estimator::exchange_state(state_archive& archive) {
  archive(ladder_);
}

}  // namespace tickfit
