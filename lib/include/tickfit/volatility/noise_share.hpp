#pragma once
#include <algorithm>

namespace tickfit {

/// Tells how much of a step's variance lasts, and how much is quote noise that the next steps undo. It compares the
/// variance of a fading sum of steps with theirs. O(1) a step.
class noise_share {
public:
  /// `scaled` is a move over the usual one. Leave out steps of zero, so that a thin series' bounces are neighbours.
  void push(double scaled) noexcept {
    constexpr double longest_memory = 8192;
    constexpr double largest = 8;
    const double step = std::clamp(scaled, -largest, largest);
    count_ = std::min(count_ + 1, longest_memory);
    const double share = 1 / count_;
    short_sum_ = short_kept * short_sum_ + step;
    long_sum_ = long_kept * long_sum_ + step;
    steps_ += (step * step - steps_) * share;
    short_sums_ += (short_sum_ * short_sum_ - short_sums_) * share;
    long_sums_ += (long_sum_ * long_sum_ - long_sums_) * share;
  }

  /// 1 unless neighbouring steps clearly cancel.
  [[nodiscard]] double lasting() const noexcept {
    constexpr double fewest_steps = 50;
    constexpr double least = 0.005;
    constexpr double least_noise = 0.1;
    constexpr double squared_errors = 50;  // the short ratio has a variance of about 5.5 over the count
    if (count_ < fewest_steps || !(steps_ > 0)) return 1;
    const double noise = 1 - ratio(short_sums_, short_kept);
    if (noise < least_noise || noise * noise * count_ < squared_errors) return 1;
    return std::clamp(ratio(long_sums_, long_kept), least, 1.0);
  }

private:
  static constexpr double short_kept = 0.5;
  static constexpr double long_kept = 1 - 1.0 / 32;

  /// It is exact for noise that lasts one step.
  [[nodiscard]] double ratio(double sums, double kept) const noexcept {
    return 1 + ((1 - kept * kept) * sums / steps_ - 1) / kept;
  }

  double count_ = 0;
  double short_sum_ = 0;
  double long_sum_ = 0;
  double steps_ = 0;  // these three are mean squares
  double short_sums_ = 0;
  double long_sums_ = 0;
};

}  // namespace tickfit
