#pragma once
#include <algorithm>

namespace tickfit {

/// How often a series moves, and how far when it does. It is a cheap guide to what is wild, and no forecast.
class usual_move {
public:
  /// Returns the square of the move, capped at that of 12 usual ones.
  double push(double move) noexcept {
    constexpr double steps_remembered = 1000;
    constexpr double moves_remembered = 64;
    constexpr double largest_square = 144;
    constexpr double least_share = 1e-9;
    ++steps_;
    const double weight = steps_ < steps_remembered ? 1 / steps_ : 1 / steps_remembered;
    share_ = std::max(least_share, share_ + ((move != 0 ? 1 : 0) - share_) * weight);
    if (move == 0) return 0;
    const double square = is_known() ? std::min(move * move, largest_square * mean_square_) : move * move;
    ++moves_;
    mean_square_ += (square - mean_square_) * (moves_ < moves_remembered ? 1 / moves_ : 1 / moves_remembered);
    return square;
  }
  void rescale(double factor) noexcept { mean_square_ *= factor * factor; }
  /// For moves in another unit.
  void forget_size() noexcept { moves_ = mean_square_ = 0; }

  [[nodiscard]] bool is_known() const noexcept {
    constexpr double fewest_moves = 10;
    return moves_ >= fewest_moves && mean_square_ > 0;
  }
  [[nodiscard]] double mean_square() const noexcept { return mean_square_; }
  /// Of about the last 1,000 steps, the share that are not zero.
  [[nodiscard]] double share() const noexcept { return share_; }
  [[nodiscard]] double steps() const noexcept { return steps_; }

private:
  double steps_ = 0;
  double moves_ = 0;
  double share_ = 1;
  double mean_square_ = 0;
};

}  // namespace tickfit
