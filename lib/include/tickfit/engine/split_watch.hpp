#pragma once

#include "tickfit/core/tick.hpp"

namespace tickfit {

/// Notices overnight moves of one symbol that have the size of a split. Prices alone cannot tell one from a crash, so
/// it only names them. docs/series.md gives the rule.
class split_watch {
public:
  static constexpr duration shortest_night = std::chrono::hours{6};

  /// Takes the next price. If it looks like the first after a split, returns the likeliest ratio: 4 for four-for-one.
  /// Otherwise it returns 1.
  [[nodiscard]] double see(timestamp time, double price) noexcept {
    const bool overnight = is_overnight(time);
    const double before = price_;
    pass(time, price);
    return overnight ? judge(before, price) : 1;
  }
  /// As `see`, for a price that does not follow a night.
  void pass(timestamp time, double price) noexcept {
    time_ = time;
    price_ = price;
  }
  [[nodiscard]] bool is_overnight(timestamp time) const noexcept { return time >= time_ + shortest_night; }
  /// Replaces the last price, so that a known split or roll is no move.
  void rebase(double price) noexcept { price_ = price; }
  /// Earlier times may follow.
  void restart() noexcept { time_ = earliest_time; }
  [[nodiscard]] timestamp last_time() const noexcept { return time_; }
  /// Zero before the first.
  [[nodiscard]] double last_price() const noexcept { return price_; }

private:
  [[nodiscard]] double judge(double before, double after) noexcept;

  timestamp time_ = earliest_time;
  double price_ = 0;
  float usual_move_ = 0.02F;  // the recent mean size of overnight changes in the logarithm
  std::uint32_t nights_ = 1;
};

}  // namespace tickfit
