#include "engine/hedge_estimator.hpp"

#include "numeric/order_statistics.hpp"
#include "tickfit/core/state_archive.hpp"
#include "tickfit/engine/settings.hpp"

#include <Eigen/Cholesky>

namespace tickfit {

hedge_estimator::hedge_estimator(std::size_t legs, std::size_t window)
    : legs_(legs), stretch_length_((window + stretches / 2) / stretches), stretch_(legs * stretch_length_),
      medians_(legs * stretches), ratios_(legs - 1) {}

bool hedge_estimator::push(std::span<const double> levels) noexcept {
  for (std::size_t leg = 0; leg < legs_; ++leg) stretch_[leg * stretch_length_ + filled_] = levels[leg];
  if (++filled_ < stretch_length_) return false;
  filled_ = 0;
  for (std::size_t leg = 0; leg < legs_; ++leg) {
    const auto values = std::span{stretch_}.subspan(leg * stretch_length_, stretch_length_);
    medians_[completed_ % stretches * legs_ + leg] = select_rank(values, stretch_length_ / 2);
  }
  return ++completed_ >= stretches / 4 && regress();
}

void hedge_estimator::adjust(std::size_t leg, const linear_map& change) noexcept {
  for (double& level : std::span{stretch_}.subspan(leg * stretch_length_, filled_)) level = change(level);
  for (std::size_t i = leg; i < medians_.size(); i += legs_) medians_[i] = change(medians_[i]);
}

bool hedge_estimator::regress() noexcept {
  using vector = Eigen::Matrix<double, max_hedged_legs, 1>;
  using matrix = Eigen::Matrix<double, max_hedged_legs, max_hedged_legs>;
  constexpr int others = max_hedged_legs - 1;
  constexpr double least_pivot = 1e-10;
  const std::size_t points = std::min(completed_, stretches);
  // Fixed sizes keep this free of allocation; legs that are not there are zeros.
  const auto point = [this](std::size_t index) {
    vector levels = vector::Zero();
    for (std::size_t leg = 0; leg < legs_; ++leg) levels.data()[leg] = medians_[index * legs_ + leg] - medians_[leg];
    return levels;
  };
  vector mean = vector::Zero();
  for (std::size_t i = 0; i < points; ++i) mean += point(i) / static_cast<double>(points);
  matrix moments = matrix::Zero();
  for (std::size_t i = 0; i < points; ++i) {
    const vector centred = point(i) - mean;
    moments += centred.lazyProduct(centred.transpose());
  }
  for (auto absent = static_cast<Eigen::Index>(legs_); absent < moments.rows(); ++absent) moments(absent, absent) = 1;

  const Eigen::Matrix<double, others, others> spread = moments.bottomRightCorner<others, others>();
  const Eigen::LLT<Eigen::Matrix<double, others, others>> factors(spread);
  const bool independent =
      factors.info() == Eigen::Success &&
      (factors.matrixLLT().diagonal().array().square() > least_pivot * spread.diagonal().array()).all();
  if (!independent) return false;
  const Eigen::Matrix<double, others, 1> solution = factors.solve(moments.col(0).tail<others>());
  if (!usable(solution.norm())) return false;
  std::copy_n(solution.data(), ratios_.size(), ratios_.begin());
  return true;
}

void hedge_estimator::exchange_state(state_archive& archive) {
  archive.fixed(std::span{stretch_});
  archive.fixed(std::span{medians_});
  archive.fixed(std::span{ratios_});
  archive(filled_, completed_);
}

}  // namespace tickfit
