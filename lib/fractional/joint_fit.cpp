#include "fractional/joint_fit.hpp"

#include "fractional/power_law.hpp"
#include "numeric/leading_inverse.hpp"

#include <Eigen/LU>

namespace tickfit {
namespace {

using point = Eigen::Vector4d;  // ln step_variance, hurst, ln rate, noise_variance
using jacobian = Eigen::Matrix<double, fou_statistics, 4>;

constexpr double least_hurst = 0.02;
constexpr double least_kou_hurst = 0.5;
constexpr double most_hurst = 0.98;

class problem {
public:
  problem(const octaves& data, double variance, double count, bool averaged, bool kou) noexcept
      : data_(&data), count_(count), kou_(kou),
        low_(-max_magnitude, kou ? least_kou_hurst : least_hurst, -std::log(count), averaged ? -1 : 0),
        high_(max_magnitude, most_hurst, 0, max_magnitude) {
    observed_.setZero();
    observed_.head(data.size) = data.mean_squares.head(data.size).array().log();
    observed_[max_octaves] = std::log(variance);
  }

  [[nodiscard]] fou_law law_at(const point& at) const noexcept {
    return {std::exp(at[0]), at[1], std::exp(at[2]), at[3], kou_};
  }
  [[nodiscard]] point bounded(const point& at) const noexcept { return at.cwiseMax(low_).cwiseMin(high_); }
  [[nodiscard]] bool at_low(const point& at, int i) const noexcept { return at[i] <= low_[i]; }
  [[nodiscard]] bool at_high(const point& at, int i) const noexcept { return at[i] >= high_[i]; }

  /// Sets the weights to those that `at` implies. False if it implies none.
  bool weigh(const point& at) noexcept {
    fou_matrix covariance = law_at(at).covariance(count_, true);
    // Heavy tails and the mask cost the variations precision; the level's variance has its own limits.
    const double loss = std::max(1.0, count_ / data_->effective_count);
    covariance.topLeftCorner<max_octaves, max_octaves>() *= loss;
    covariance(max_octaves, max_octaves) *= std::sqrt(loss);
    for (int missing = data_->size; missing < max_octaves; ++missing) {
      covariance.row(missing).setZero();
      covariance.col(missing) = fou_vector::Unit(missing);
    }
    weights_ = covariance;
    const bool is_definite = invert_leading(weights_, fou_statistics);
    for (int missing = data_->size; missing < max_octaves; ++missing) weights_(missing, missing) = 0;
    return is_definite;
  }

  [[nodiscard]] fou_vector residuals(const point& at) const noexcept {
    return observed_ - law_at(at).expected(count_).array().log().matrix();
  }
  [[nodiscard]] double cost(const fou_vector& residuals) const noexcept {
    return residuals.dot(weights_.lazyProduct(residuals));
  }

  /// The information and the score at a point with these residuals.
  [[nodiscard]] std::pair<Eigen::Matrix4d, point> linearise(const point& at, const fou_vector& left) const noexcept {
    constexpr double nudge = 1e-4;
    jacobian slopes;
    slopes.col(3) = noise_gain * (left - observed_).array().exp();
    slopes(max_octaves, 3) /= noise_gain;
    slopes.col(0) = 1 - at[3] * slopes.col(3).array();
    for (const int i : {1, 2}) slopes.col(i) = (left - residuals(at + nudge * point::Unit(i))) / nudge;
    const jacobian weighted = weights_.lazyProduct(slopes);
    return {slopes.transpose().lazyProduct(weighted), weighted.transpose().lazyProduct(left)};
  }

  /// Gauss-Newton with step halving; a parameter that presses on its bound is held there.
  [[nodiscard]] point descend(point at) const noexcept {
    constexpr int most_steps = 12;
    constexpr int most_halvings = 8;
    constexpr double negligible_gain = 1e-3;
    fou_vector left = residuals(at);
    for (int iteration = 0; iteration < most_steps; ++iteration) {
      auto [information, score] = linearise(at, left);
      point step = information.inverse() * score;
      for (const int i : {3, 2, 1}) {
        if (!(at_low(at, i) && step[i] < 0) && !(at_high(at, i) && step[i] > 0)) continue;
        information.row(i).setZero();
        information.col(i) = point::Unit(i);
        score[i] = 0;
        step = information.inverse() * score;
      }
      if (!(step.dot(score) > negligible_gain)) break;
      int halvings = 0;
      for (; halvings < most_halvings; ++halvings, step /= 2) {
        const fou_vector tried = residuals(bounded(at + step));
        if (!(cost(tried) < cost(left))) continue;
        at = bounded(at + step);
        left = tried;
        break;
      }
      if (halvings == most_halvings) break;
    }
    return at;
  }

private:
  const octaves* data_;
  double count_;
  bool kou_;
  point low_;
  point high_;
  fou_vector observed_;
  fou_matrix weights_ = fou_matrix::Zero();
};

point first_guess(octaves data, double variance, bool averaged) noexcept {
  constexpr int unreverted_octaves = 5;
  data.size = std::min(data.size, unreverted_octaves);
  const noisy_power_law rough = noisy_power_law::fit(data, averaged);
  const double hurst = std::clamp(rough.hurst, 0.1, 0.9);
  const double step_variance = rough.amplitude / bend_variance(hurst);
  return {std::log(step_variance), hurst, std::log(fou_law::ergodic_rate(step_variance, hurst, variance)),
          rough.noise_variance};
}

}  // namespace

std::optional<joint_fit> joint_fit::of(const octaves& data, double variance, double count, bool averaged,
                                       bool kou) noexcept {
  constexpr int passes = 2;
  problem posed(data, variance, count, averaged, kou);
  point at = posed.bounded(first_guess(data, variance, averaged));
  for (int pass = 0; pass < passes; ++pass) {
    if (!at.allFinite() || !posed.weigh(at)) return std::nullopt;
    at = posed.descend(at);
  }
  const fou_vector left = posed.residuals(at);
  const Eigen::Matrix4d covariance = posed.linearise(at, left).first.inverse();
  if (!(covariance.diagonal().array() > 0).all()) return std::nullopt;
  return joint_fit{posed.law_at(at),    covariance,
                   posed.cost(left),    posed.at_low(at, 1) || posed.at_high(at, 1),
                   posed.at_low(at, 2), posed.at_high(at, 2)};
}

}  // namespace tickfit
