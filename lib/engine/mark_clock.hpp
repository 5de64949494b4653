#pragma once

#include "tickfit/core/state_archive.hpp"
#include "tickfit/core/tick.hpp"
#include "tickfit/window/sample_ring.hpp"

#include <algorithm>
#include <vector>

namespace tickfit {

/// Keeps the present price of each leg of one series, and says when a mark falls due. Legs that tick in step are marked
/// when all have ticked, since one new price beside old ones is no move of their spread.
class mark_clock {
public:
  mark_clock(duration interval, std::size_t legs)
      : interval_(interval), prices_(legs), times_(legs, timestamp::min()) {}

  /// Call it before each tick. Gives the time of a mark that was put off for legs that then did not tick.
  [[nodiscard]] std::optional<timestamp> overdue(timestamp time) noexcept {
    if (!awaited_ || time == *awaited_) return std::nullopt;
    const timestamp put_off = *awaited_;
    awaited_.reset();
    return claim(put_off) ? std::optional{put_off} : std::nullopt;
  }

  /// Returns whether a mark is due. There is none while a leg's price is older than `oldest`.
  [[nodiscard]] bool push(std::size_t leg, timestamp time, double price, timestamp oldest) noexcept {
    const bool were_in_step = awaited_ || in_step();
    prices_[leg] = price;
    times_[leg] = time;
    awaited_.reset();
    const timestamp stalest = std::ranges::min(times_);
    if (stalest == timestamp::min() || stalest < oldest) return false;
    if (in_step() || !were_in_step) return claim(time);
    awaited_ = time;
    return false;
  }

  [[nodiscard]] std::span<const double> prices() const noexcept { return prices_; }
  void adjust(std::size_t leg, const linear_map& change) noexcept { prices_[leg] = change(prices_[leg]); }
  void clear() noexcept {
    std::ranges::fill(times_, timestamp::min());
    awaited_.reset();
    next_ = timestamp::min();
  }
  void exchange_state(state_archive& archive) { archive(prices_, times_, awaited_, next_); }

private:
  [[nodiscard]] bool in_step() const noexcept {
    return std::ranges::count(times_, times_.front()) == std::ssize(times_);
  }
  [[nodiscard]] bool claim(timestamp time) noexcept {
    if (time < next_) return false;
    next_ = time + interval_;
    return true;
  }

  duration interval_;
  std::vector<double> prices_;
  std::vector<timestamp> times_;
  std::optional<timestamp> awaited_;  // some legs have ticked at this time, and the others are expected to
  timestamp next_ = timestamp::min();
};

}  // namespace tickfit
