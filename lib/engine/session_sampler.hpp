#pragma once

#include "engine/session_filter.hpp"

#include <vector>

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
  /// Gives the next sample that is complete, if there is one. Its time is its date at midnight UTC.
  [[nodiscard]] bool next(price_sample& sample) { return !legs_.front().closed.empty() && take_oldest(sample); }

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
  /// A queue that is nearly always empty or holds one day, and then stays in one line of the cache.
  class day_queue {
  public:
    [[nodiscard]] bool empty() const noexcept { return days_.empty(); }
    [[nodiscard]] std::span<day_price> waiting() noexcept { return std::span{days_}.subspan(taken_); }
    [[nodiscard]] const day_price& front() const noexcept { return days_[taken_]; }
    [[nodiscard]] day_price& add() { return days_.emplace_back(); }
    void pop_front() noexcept {
      ++taken_;
      if (2 * taken_ < days_.size()) return;
      days_.erase(days_.begin(), days_.begin() + static_cast<std::ptrdiff_t>(taken_));
      taken_ = 0;
    }
    void clear() noexcept {
      days_.clear();
      taken_ = 0;
    }
    void exchange_state(state_archive& archive) { archive(days_, taken_); }

  private:
    std::vector<day_price> days_;
    std::size_t taken_ = 0;
  };

  struct leg_state {
    trading_day day{{}, {}, timestamp::min(), timestamp::min()};
    std::optional<session_filter> hours = {};
    std::optional<day_price> open = {};
    day_queue closed = {};
    std::chrono::sys_days last_closed = std::chrono::sys_days::min();

    void exchange_state(state_archive& archive) { archive(day, hours, open, closed, last_closed); }
  };

  static void close(leg_state& leg);
  static void add_closed(leg_state& leg, std::chrono::sys_days date, timestamp end, double price);
  /// Drops the days on which some leg had no price. False if a leg has no day left.
  [[nodiscard]] bool line_up_legs();
  [[nodiscard]] bool take_oldest(price_sample& sample);

  const series_settings* settings_;
  std::vector<leg_state> legs_;
  std::vector<double> prices_;
  std::optional<std::chrono::sys_days> last_sample_;
  timestamp last_end_;
};

}  // namespace tickfit
