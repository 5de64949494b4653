#pragma once
#include "tickfit/volatility/volatility_forecaster.hpp"

#include <array>
#include <cstdint>

namespace tickfit {

/// Tells when moves stay larger than they have been, allowing for the time of day. It sums evidence from their ranks
/// among the last 250, so heavy tails do not matter and no single print can raise it. Nights and falls in volatility
/// do not count. docs/alerts.md has the test.
class volatility_alarm {
public:
  volatility_alarm() noexcept { squares_.fill(-1); }

  /// Call it with each move, after the forecaster has taken it.
  void push(const volatility_forecaster& source, const volatility_forecaster::last_move& made) noexcept;

  [[nodiscard]] bool is_on() const noexcept { return is_on_; }
  /// The root mean square of recent moves, over that of the ones that they are ranked among.
  [[nodiscard]] double ratio() const noexcept;

private:
  static constexpr std::size_t history = 250;

  void judge(double square, double allowance) noexcept;

  std::array<std::int32_t, whole_vectors(history)> squares_;  // the leading half of each one's bits, or -1 for none
  std::size_t seen_ = 0;
  double evidence_ = 0;
  double recent_ = 0;
  // Short steps are pooled, and where they bounce they are first summed in blocks.
  double pooled_ = 0;
  double block_ = 0;
  std::size_t pool_length_ = 1;
  std::size_t steps_left_ = 0;
  std::size_t block_length_ = 1;
  std::size_t in_block_ = 0;
  bool is_relative_ = true;
  bool is_on_ = false;
};

}  // namespace tickfit
