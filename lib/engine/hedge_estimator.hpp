#pragma once

#include "tickfit/window/sample_ring.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace tickfit {

class state_archive;

/// The ratios in which the other legs best track the first over a sliding window. They come from least
/// squares on the legs' medians over 64 stretches of the window, which bad prints do not move.
class hedge_estimator {
public:
  hedge_estimator(std::size_t legs, std::size_t window);

  /// Takes each leg's next level. True if that gave new ratios: at the end of a stretch, from a quarter
  /// of a window on, unless the other legs were constant or collinear.
  bool push(std::span<const double> levels) noexcept;

  /// Restates the past levels of a leg.
  void adjust(std::size_t leg, const linear_map& change) noexcept;
  /// One for each leg after the first.
  [[nodiscard]] std::span<const double> ratios() const noexcept { return ratios_; }

  void exchange_state(state_archive& archive);

private:
  static constexpr std::size_t stretches = 64;

  bool regress() noexcept;

  std::size_t legs_;
  std::size_t stretch_length_;
  std::vector<double> stretch_;  // leg by leg
  std::size_t filled_ = 0;
  std::vector<double> medians_;  // a ring of `stretches`, each with all legs
  std::size_t completed_ = 0;
  std::vector<double> ratios_;
};

}  // namespace tickfit
