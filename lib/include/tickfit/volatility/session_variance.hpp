#pragma once
#include <algorithm>
#include <cmath>
#include <numbers>

namespace tickfit {

/// One session's realised variance from the returns of its slots, and the part of it that is jumps: its excess over
/// the bipower variation (Barndorff-Nielsen and Shephard 2004).
class session_variance {
public:
  void push(std::size_t slot, double move) noexcept {
    if (slot != slot_ && is_open_) *this = with_slot_closed();
    slot_ = slot;
    is_open_ = true;
    move_ += move;
  }

  [[nodiscard]] bool has_returns() const noexcept { return is_open_; }
  [[nodiscard]] double total() const noexcept { return with_slot_closed().squares_; }
  [[nodiscard]] double jumps() const noexcept {
    const session_variance all = with_slot_closed();
    if (all.returns_ < 2) return 0;
    return std::max(0.0, all.squares_ - std::numbers::pi / 2 * all.products_ * all.returns_ / (all.returns_ - 1));
  }
  /// Of the logarithm of `total`.
  [[nodiscard]] double log_error() const noexcept {
    const session_variance all = with_slot_closed();
    const double by_fourth_powers = all.squares_ > 0 ? 2 * all.fourth_powers_ / all.squares_ / all.squares_ / 3 : 0;
    return std::sqrt(std::max(by_fourth_powers, 2 / all.returns_));
  }

private:
  [[nodiscard]] session_variance with_slot_closed() const noexcept {
    session_variance closed = *this;
    ++closed.returns_;
    closed.squares_ += move_ * move_;
    closed.fourth_powers_ += move_ * move_ * move_ * move_;
    closed.products_ += std::abs(move_) * last_size_;
    closed.last_size_ = std::abs(move_);
    closed.move_ = 0;
    return closed;
  }

  std::size_t slot_ = 0;
  bool is_open_ = false;
  double move_ = 0;  // in the open slot
  double last_size_ = 0;
  double returns_ = 0;
  double squares_ = 0;
  double fourth_powers_ = 0;
  double products_ = 0;
};

}  // namespace tickfit
