#pragma once
#include "tickfit/core/tick.hpp"

#include <array>
#include <optional>

namespace tickfit {

/// A price at one step of a series' clock, and where that lies in the market's day.
struct market_sample {
  timestamp time;
  double price = 0;
  bool after_break = false;
  bool is_unrelated = false;                ///< to the last price, so that the move is not counted
  timestamp midnight{};                     ///< that began the market's date
  std::optional<timestamp> close = {};      ///< of its trading day, if the hours are known,
  std::optional<duration> day_length = {};  ///< and then how long that is
};

/// Learns from a series' own times when its market is open: how long a session is, and whether it has nights and
/// weekends. Until it has seen a night, and unless it is told the hours, it takes the market for one that never closes.
class trading_rhythm {
public:
  enum class passage : std::uint8_t {
    step,
    new_day,  ///< a step into another day of a market that stayed open
    night,
    pause,  ///< a shorter break, or the start
  };

  /// `step` is empty where the samples keep no clock.
  explicit trading_rhythm(std::optional<duration> step) noexcept : step_(step) {}

  /// What lies between the last sample and this one.
  passage push(const market_sample& next) noexcept;

  /// Whether the samples are a day or more apart.
  [[nodiscard]] bool is_daily() const noexcept;
  /// False for daily samples, and for rows that are only counted: those whose times start at the epoch, with no clock.
  [[nodiscard]] bool has_times_of_day() const noexcept { return !is_daily() && !is_counted_; }
  /// Empty before the first night.
  [[nodiscard]] std::optional<duration> since_night() const noexcept;
  /// Of the last sample. It follows a market whose hours move by one, as they do in UTC when summer time begins.
  [[nodiscard]] duration time_of_day() const noexcept { return time_of_day_; }
  [[nodiscard]] duration time_of_open() const noexcept { return open_time_of_day_; }
  /// The mean time that a step takes; zero before the first.
  [[nodiscard]] duration step_length() const noexcept;
  [[nodiscard]] duration session_length() const noexcept;
  /// How much is left of the session; empty if no night is expected, or it is overdue.
  [[nodiscard]] std::optional<duration> until_night() const noexcept;
  /// For each trading day: 1 for a stock, a fifth for a market that closes at weekends only, and 0 for one that never
  /// does.
  [[nodiscard]] double nights_per_day() const noexcept;
  /// 252 or 365; for samples that are a week or more apart, how many a year has.
  [[nodiscard]] double days_per_year() const noexcept;
  /// Whether it has seen enough to know how long a trading day is.
  [[nodiscard]] bool knows_day() const noexcept;

private:
  void end_session(const market_sample& next) noexcept;
  [[nodiscard]] duration usual_stretch() const noexcept;

  std::optional<duration> step_;
  market_sample last_;
  bool started_ = false;
  bool is_counted_ = false;
  timestamp open_;                       // of the stretch since the last night
  std::optional<timestamp> week_close_;  // before the last weekend
  duration time_of_day_{};
  duration open_time_of_day_{};
  duration shift_{};
  std::array<duration, 3> stretches_{};  // the lengths of the last ones
  std::size_t nights_ = 0;
  double steps_ = 0;
  double stepped_seconds_ = 0;
  double saturday_steps_ = 0;
};

}  // namespace tickfit
