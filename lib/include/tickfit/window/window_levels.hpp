#pragma once
#include "tickfit/window/sliding_sum.hpp"

namespace tickfit {

class state_archive;

/// The mean and deviation of every sample in the window, whatever its marks. See `windowed` for the calls.
class window_levels {
public:
  explicit window_levels(std::size_t window) : sum_(window, 0) {}

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;

  /// (newest - mean) / deviation, with n - 1 in the variance. It is 0 if all samples are alike. There must be one.
  [[nodiscard]] double newest_z(const sample_ring& ring) const noexcept;
  /// The same for a ring that no sums follow. O(window).
  [[nodiscard]] static double newest_z_afresh(const sample_ring& ring) noexcept;

  void exchange_state(state_archive& archive);

private:
  struct moments {
    double count = 0;
    double mean = 0;
    double scatter = 0;
    moments operator+(const moments& other) const noexcept;
  };

  [[nodiscard]] static moments terms(const sample_ring& ring, std::uint64_t first, std::size_t count) noexcept;
  [[nodiscard]] static double z_of(double level, const moments& total) noexcept;

  sliding_sum<moments> sum_;
};

}  // namespace tickfit
