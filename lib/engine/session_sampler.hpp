#pragma once

#include "engine/session_filter.hpp"

#include <deque>

namespace tickfit {

/// Gives one sample for each trading day on which every leg has a price: its daily close, or else its last price in
/// trading hours. A leg's day closes with that row, or when its time has passed the day's end. The legs may arrive
/// years apart.
class session_sampler {
public:
  /// The settings must outlive it.
  session_sampler(const series_settings& settings, std::size_t legs);

  /// Each leg's times come in order. Returns whether the price is in trading hours.
  bool push(std::size_t leg, timestamp time, double price);
  void push_close(std::size_t leg, std::chrono::sys_days date, double price);
  /// Closes the leg's day if that ends before `time`.
  void advance(std::size_t leg, timestamp time);
  /// Closes the days that are under way. They are known as of `time`.
  void finish(timestamp time);
  /// The next sample that is complete. Its time is its date at midnight UTC.
  [[nodiscard]] std::optional<price_sample> next();

  /// When that sample became known.
  [[nodiscard]] timestamp end_of_last() const noexcept { return last_end_; }

  /// Restates a leg's prices that are not yet in a sample, as far as they are older than `before`.
  void adjust(std::size_t leg, const linear_map& change, timestamp before) noexcept;
  void clear() noexcept;
  /// Of the day that a leg's last price in trading hours belongs to.
  [[nodiscard]] timestamp day_open(std::size_t leg) const noexcept { return legs_[leg].day.open; }
  void exchange_state(state_archive& archive) { archive(legs_, prices_, last_sample_, last_end_); }

private:
  struct day_price {
    std::chrono::sys_days date;
    timestamp end;
    double price;
  };
  struct leg_state {
    trading_day day{{}, {}, timestamp::min(), timestamp::min()};
    std::optional<session_filter> hours = {};
    std::optional<day_price> open = {};
    std::deque<day_price> closed = {};
    std::chrono::sys_days last_closed = std::chrono::sys_days::min();

    void exchange_state(state_archive& archive) { archive(day, hours, open, closed, last_closed); }
  };

  static void close(leg_state& leg);

  const series_settings* settings_;
  std::vector<leg_state> legs_;
  std::vector<double> prices_;
  std::optional<std::chrono::sys_days> last_sample_;
  timestamp last_end_;
};

}  // namespace tickfit
