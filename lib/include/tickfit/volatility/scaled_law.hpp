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

  /// While the prior still weighs, the law is widened by up to the share `doubt`, for a scale that is being learnt too.
  explicit scaled_law(float doubt = 0) noexcept : doubt_(doubt) {}

  void add(double scaled) noexcept;
  /// Asks for the bins of ordinary returns to be brought into the cache.
  void prefetch() const noexcept;
  /// With those of the prior.
  [[nodiscard]] double count() const noexcept { return double{total_} + prior_counts; }
  // For both, 0 < share < 1.
  [[nodiscard]] double quantile(double share) const noexcept;
  /// The mean of what lies below that quantile.
  [[nodiscard]] double mean_below(double share) const noexcept;

private:
  /// Where a share is reached, counting from the lowest bin or from the highest.
  struct crossing {
    std::size_t bin;
    double part;   ///< of that bin's mass
    double value;  ///< before any widening
  };
  [[nodiscard]] crossing cross(double share, bool upwards) const noexcept;
  [[nodiscard]] double widening() const noexcept { return 1 + double{doubt_} * prior_counts / count(); }

  std::array<float, bins> counts_{};
  float total_ = 0;
  float doubt_;
};

}  // namespace tickfit
