#pragma once
#include "tickfit/engine/settings.hpp"

#include <span>

namespace tickfit {

/// `steps` times `step`, capped where adding it to a time could overflow.
[[nodiscard]] inline duration span_of(std::size_t steps, duration step) noexcept {
  constexpr duration longest = std::chrono::hours{24 * 3650};
  const auto count = static_cast<duration::rep>(steps);
  return step > longest / count ? longest : step * count;
}

/// Prices at one step of a series' clock, before the transform.
struct price_sample {
  timestamp time;
  timestamp oldest_tick;  ///< of those that gave the prices
  std::span<const double> prices;
  sample_marks marks;
};

/// The first step of the clock at or after `time`, counted from the epoch.
[[nodiscard]] inline std::int64_t step_at_or_after(timestamp time, duration step) noexcept {
  const duration since_epoch = time.time_since_epoch();
  return since_epoch / step + std::int64_t{since_epoch % step > duration::zero()};
}

/// Samples one symbol. On a clock the sample at t is the last price at or before t, and closes when a
/// later tick arrives, or with the bar that ends at t;
/// with no clock each tick is a sample.
class price_sampler {
public:
  explicit price_sampler(const series_settings& settings) noexcept
      : step_(settings.step.value_or(duration::zero())), max_silence_(span_of(settings.max_gap, step_)),
        bars_(settings.bars) {}

  /// Ticks come in order of time. Calls `emit(price_sample)` for each sample that this one closes.
  template <class Emit> void push(timestamp time, double price, Emit emit) {
    if (time > open_) {
      if (step_ == duration::zero()) {
        emit(price_sample{time, time, {&price, 1}, {}});
        return;
      }
      close_before(time, emit);
    }
    replace(time, price);
    if (bars_) close_until(time, emit);
  }

  /// As `push`, for a tick in the same step as the last.
  void replace(timestamp time, double price) noexcept {
    price_ = price;
    last_tick_ = time;
  }

  /// Closes the open sample, if that is at or before `time`. Later ones wait for a tick, which decides on a break.
  template <class Emit> void close_until(timestamp time, Emit&& emit) {
    if (!is_open_ || open_ > time) return;
    is_open_ = false;
    emit(price_sample{open_, last_tick_, {&price_, 1}, marks_});
  }

  /// Closes the open sample if the input has reached its time.
  template <class Emit> void finish(Emit emit) { close_until(last_tick_, emit); }

  /// Restates the last price, if it is older than `before`.
  void adjust(const linear_map& change, timestamp before) noexcept {
    if (last_tick_ < before) price_ = change(price_);
  }

private:
  template <class Emit> void close_before(timestamp time, Emit& emit) {
    close_until(time, emit);
    is_open_ = true;
    if (open_ != never) marks_ = {.after_break = time > last_tick_ + max_silence_};
    if (open_ == never || marks_.after_break) {
      open_ = timestamp{step_at_or_after(time, step_) * step_};
      return;
    }
    for (open_ += step_; open_ < time; open_ += step_)
      emit(price_sample{open_, last_tick_, {&price_, 1}, {.carried = true}});
  }

  static constexpr timestamp never = timestamp::min();

  duration step_;  // zero with no clock
  duration max_silence_;
  timestamp open_ = never;  // the time of the sample that the next ticks may still change
  timestamp last_tick_;
  double price_ = 0;
  sample_marks marks_;
  bool bars_;
  bool is_open_ = false;
};

}  // namespace tickfit
