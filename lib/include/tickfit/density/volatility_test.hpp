#pragma once
#include "tickfit/window/sample_ring.hpp"

#include <array>

namespace tickfit {

/// Compares the mean size of the newest 64 steps with that of the steps before them, at every sample. Sizes are
/// integers, clamped at four typical moves, so bad prints weigh little and the sums are exact. O(1) a sample, with a
/// pause of one window when the typical move has drifted. docs/alerts.md gives the statistic.
class volatility_test {
public:
  static constexpr std::size_t recent_steps = 64;
  /// Of a longer window only the newest this many samples are used, which bounds the pause.
  static constexpr std::size_t longest_span = 16384;

  /// Call it after each sample. The results below are zero until there are `min_samples`.
  void advance(const sample_ring& ring) noexcept;

  /// About standard normal while volatility is constant. It may give 0 where its size is less than `of_interest`.
  [[nodiscard]] double statistic(double of_interest = 0) const noexcept;
  /// The recent mean size over the earlier one.
  [[nodiscard]] double ratio() const noexcept;
  /// Of the earlier steps; one across a break counts as zero.
  [[nodiscard]] bool zeros_exceed(double share) const noexcept { return zeros_ > share * earlier_steps_; }
  [[nodiscard]] double zero_share() const noexcept { return zeros_ / static_cast<double>(std::max(1, earlier_steps_)); }

private:
  [[nodiscard]] std::int16_t size_of(const sample_ring& ring, std::uint64_t step) const noexcept;
  /// Changes the unit of sizes if the typical move has drifted. Returns whether the sums must be rebuilt.
  [[nodiscard]] bool renew_unit(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;
  [[nodiscard]] std::int16_t& kept(std::uint64_t step) noexcept { return sizes_[step % sizes_.size()]; }
  void add_earlier(std::uint64_t step) noexcept;
  void drop_oldest(const sample_ring& ring) noexcept;

  double quanta_per_unit_ = 0;
  std::uint64_t next_review_ = min_samples;
  std::uint64_t oldest_step_ = 0;  // a step is numbered as the sample that ends it
  std::int32_t earlier_steps_ = 0;
  std::int32_t zeros_ = 0;
  std::int32_t recent_sum_ = 0;
  std::int32_t earlier_sum_ = 0;
  // Moving sums of 16 earlier steps, whose variance allows for dependence between steps.
  std::int32_t oldest_run_ = 0;
  std::int32_t newest_run_ = 0;
  std::int64_t runs_sum_ = 0;
  std::int64_t runs_squares_ = 0;
  std::array<std::int16_t, 2 * recent_steps> sizes_{};  // of the newest steps
};

}  // namespace tickfit
