#pragma once
#include "tickfit/engine/engine.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace tickfit {

/// `steps` times `step`, capped where adding it to a time could overflow.
[[nodiscard]] inline duration span_of(std::size_t steps, duration step) noexcept {
  constexpr duration longest = std::chrono::hours{24 * 3650};
  const auto count = static_cast<duration::rep>(steps);
  return step > longest / count ? longest : step * count;
}

/// Keeps one symbol's ticks in order of time. A late tick is dropped. The first tick, and one that leaps
/// ahead, is held until the next confirms it, so that one wild time cannot make all later ticks late.
/// If a short burst of wild times does get through, it goes back once the true ones have resumed.
class time_gate {
public:
  time_gate() = default;
  explicit time_gate(const series_settings& settings) noexcept
      : max_gap_(settings.max_gap), learns_(!settings.step), drops_repeats_(settings.bars),
        leap_(span_of(max_gap_, settings.step.value_or(std::chrono::seconds{1}))) {}

  /// Calls `pass(tick, known)` for each tick let through; `known` is the time of the tick that freed it.
  /// Calls `rewind()` before one that is earlier than the last.
  template <class Pass, class Rewind> void push(const tick& next, tick_counts& counts, Pass pass, Rewind rewind) {
    if (next.time < newest_) [[unlikely]] {
      if (!resumes_before_leap(next.time)) {
        ++counts.late;
        return;
      }
      counts.wild_time += since_leap_ + std::uint64_t{held_.has_value()};
      held_.reset();
      since_leap_ = max_burst + 1;
      newest_ = next.time;
      rewind();
    }
    if (drops_repeats_) {
      const tick previous = std::exchange(previous_, next);
      if (previous.time == next.time && previous.price == next.price) {
        ++counts.repeated;
        return;
      }
    }
    if (held_) [[unlikely]] {
      const bool came_back =
          next.time + leap_ < held_->time || (next.time < held_->time && next.time <= newest_ + leap_);
      if (came_back) {
        ++counts.wild_time;
        held_.reset();
      } else {
        release(std::max(next.time, held_->time), pass);
        if (next.time < newest_) {
          ++counts.late;
          return;
        }
      }
    }
    if (next.time > newest_ + leap_) [[unlikely]] {
      held_ = next;
      return;
    }
    accept(next.time);
    pass(next, next.time);
  }

  /// At the end of the input nothing can contradict a held tick.
  template <class Pass> void finish(Pass pass) {
    if (held_) release(held_->time, pass);
  }

  /// Takes over the other's state, if both have one clock.
  void carry_on_from(const time_gate& other) noexcept {
    if (max_gap_ == other.max_gap_ && learns_ == other.learns_ && drops_repeats_ == other.drops_repeats_ &&
        (learns_ || leap_ == other.leap_)) {
      *this = other;
    } else {
      newest_ = other.newest_;  // a series that is kept must not see time go back
    }
  }

private:
  template <class Pass> void release(timestamp known, Pass& pass) {
    const tick freed = held_.value_or(tick{});
    held_.reset();
    before_leap_ = since_leap_ > max_burst || before_leap_ == before_all ? newest_ : before_leap_;
    since_leap_ = 0;
    accept(freed.time);
    pass(freed, known);
  }

  /// With no clock a step has no length, so a leap is measured by the longest silences so far.
  void accept(timestamp time) noexcept {
    if (learns_ && newest_ != before_all) {
      const duration silence = std::min(time, newest_ + leap_) - newest_;
      if (silence > longest_silence_) {
        longest_silence_ = silence;
        leap_ = std::max(leap_, span_of(max_gap_, silence));
      }
    }
    newest_ = time;
    ++since_leap_;
    resumed_ = 0;
  }

  /// Whether this is the third late tick in a row that falls far inside a leap just made.
  bool resumes_before_leap(timestamp time) noexcept {
    constexpr int ticks_to_convince = 3;
    resumed_ = since_leap_ <= max_burst && time >= before_leap_ && time + leap_ < newest_ ? resumed_ + 1 : 0;
    return resumed_ == ticks_to_convince;
  }

  static constexpr timestamp before_all = timestamp::min();

  static constexpr std::uint64_t max_burst = 64;

  std::size_t max_gap_ = 1;
  bool learns_ = false;
  bool drops_repeats_ = false;  // two trades may be alike, but not two bars
  duration leap_{};
  duration longest_silence_{};
  timestamp newest_ = before_all;
  timestamp before_leap_ = before_all;
  std::uint64_t since_leap_ = 0;  // ticks accepted
  int resumed_ = 0;
  std::optional<tick> held_;
  tick previous_{before_all};
};

}  // namespace tickfit
