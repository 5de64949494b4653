#pragma once
#include <array>
#include <cstddef>

namespace tickfit {

/// The law of returns that have been divided by their forecast deviations: a histogram whose memory fades, on bins
/// that widen towards the tails, over 50 counts of a t(4) law of unit variance.
class scaled_law {
public:
  static constexpr std::size_t bins = 129;
  static constexpr double prior_counts = 50;

  struct tail {
    double quantile;
    double mean;  ///< of what lies below it
  };

  /// While the prior still weighs, the law is widened by up to the share `doubt`, for a scale that is being learnt too.
  explicit scaled_law(float doubt = 0) noexcept : doubt_(doubt) {}

  void add(double scaled) noexcept;
  /// With those of the prior.
  [[nodiscard]] double count() const noexcept { return double{total_} + prior_counts; }
  /// 0 < share < 1.
  [[nodiscard]] tail below(double share) const noexcept;

private:
  std::array<float, bins> counts_{};
  float total_ = 0;
  float doubt_;
};

}  // namespace tickfit
