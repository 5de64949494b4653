#pragma once

#include "tickfit/core/state_archive.hpp"
#include "tickfit/engine/engine.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace tickfit {

/// A price on its way through a gate.
struct gated_tick {
  timestamp time;  ///< of a daily close, when its session ended
  double price = 0;
  std::int32_t date = 0;  ///< of a daily close, in days since 1970
  bool is_daily = false;
  bool after_roll = false;
};

/// Takes what a gate decides, other than the ordinary tick that `time_gate::admits` lets through.
class gate_output {
public:
  virtual ~gate_output() = default;
  /// `known` is when the tick became usable, which may be later than its time.
  virtual void pass(const gated_tick& next, timestamp known) = 0;
  /// The newest ticks had wrong times, and earlier ones follow from `time` on.
  virtual void rewind(timestamp time) = 0;
  /// Ticks were dropped that were no copies of earlier ones.
  virtual void lose(std::uint32_t ticks) = 0;
};

/// Keeps one symbol's ticks in order of time, whatever its clock does. docs/clocks.md gives the rules:
/// - A tick that leaps ahead is held until the next one, and dropped if that comes back.
/// - If wrong times do get through, the gate goes back when the true ones resume.
/// - Ticks that are a little out of order are sorted, and copies of earlier ones are dropped.
class time_gate {
public:
  time_gate() = default;
  explicit time_gate(const series_settings& settings);

  /// Takes the tick if it is an ordinary one, which is then usable at once. Any other must go to `push`.
  [[nodiscard]] bool admits(timestamp time, double price) noexcept {
    if (time < ordinary_from_ || time > newest_ + leap_) [[unlikely]]
      return false;
    note(time, price);
    ordinary_from_ = time + least_gap_;
    return true;
  }
  void prefetch_fingerprint() const noexcept { __builtin_prefetch(&recent_[accepted_ % recent_.size()]); }
  void push(const gated_tick& next, tick_counts& counts, gate_output& out);

  /// Passes on the ticks up to `time` that it holds, as something other than a later tick has confirmed them.
  void release_until(timestamp time, gate_output& out);
  /// From now on, ticks up to `time` are late.
  void close_until(timestamp time) noexcept;
  /// Expects the newest ticks to come again, as when a live feed takes over from a recording.
  void expect_copies() noexcept;
  /// At the end of the input nothing can contradict a held tick.
  void finish(tick_counts& counts, gate_output& out);
  /// Takes over the other's state, and keeps its own settings.
  void carry_on_from(const time_gate& other);
  /// Its settings are saved too.
  void exchange_state(state_archive& archive);

  [[nodiscard]] timestamp newest() const noexcept { return newest_; }
  /// The time of the newest tick that it has not passed on yet.
  [[nodiscard]] std::optional<timestamp> holding() const noexcept;
  [[nodiscard]] timestamp closed_until() const noexcept { return closed_until_; }
  [[nodiscard]] bool holds_leap() const noexcept { return held_.has_value(); }
  /// Whether it holds a symbol's first tick, or one that would follow a break.
  [[nodiscard]] bool holds_far_leap() const noexcept { return held_ && held_->time > newest_ + far_leap(); }

private:
  static constexpr timestamp before_all = timestamp::min();

  /// A stretch of time with no ticks, far longer than the usual gap.
  struct leap {
    timestamp from;
    timestamp to;
    std::uint64_t accepted_before;
    std::uint32_t first_fingerprint;  // of the tick at `to`
  };
  /// The ticks that a rewind gave up. If they come again they were true, and what lay before them was a resend.
  struct abandoned_run {
    timestamp first;
    timestamp last;
    std::uint32_t first_fingerprint;
  };

  static std::uint32_t fingerprint(timestamp time, double price) noexcept {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    const std::uint64_t bits = std::bit_cast<std::uint64_t>(time) * golden ^ std::bit_cast<std::uint64_t>(price);
    return static_cast<std::uint32_t>((bits * golden) >> 32U);
  }
  void note(timestamp time, double price) noexcept {
    recent_[accepted_ % recent_.size()] = fingerprint(time, price);
    ++accepted_;
    // A few gaps say as much as all, and cost less.
    constexpr std::uint64_t learning_ticks = 256;
    if (time > newest_ && (accepted_ < learning_ticks || accepted_ % 7 == 0)) learn_gap(time);
    newest_ = std::max(newest_, time);
  }
  void learn_gap(timestamp time) noexcept;
  [[nodiscard]] duration first_leap() const noexcept;
  [[nodiscard]] duration far_leap() const noexcept;
  [[nodiscard]] bool is_copy(const gated_tick& next) const noexcept;
  [[nodiscard]] bool goes_back(const gated_tick& next) const noexcept;

  void go_forward(const gated_tick& next, tick_counts& counts, gate_output& out);
  void accept(const gated_tick& next, timestamp known, gate_output& out);
  void release_held(timestamp known, gate_output& out);
  void pass_sorted_until(timestamp time, timestamp known, gate_output& out);
  void note_leap(const gated_tick& first);

  void go_back(const gated_tick& next, tick_counts& counts, gate_output& out);
  [[nodiscard]] std::optional<std::size_t> leap_undone_at(timestamp time) const noexcept;
  [[nodiscard]] bool undoes(const leap& made, timestamp time) const noexcept;
  void rewind(tick_counts& counts, gate_output& out);
  void drop_candidates(tick_counts& counts) noexcept;
  void end_backward_run(tick_counts& counts, gate_output& out);
  void update_fast_path() noexcept;

  timestamp ordinary_from_ = timestamp::max();  // the earliest time that `admits` takes; the latest, to take none
  timestamp newest_ = before_all;
  duration leap_{};       // a longer gap is a leap
  duration least_gap_{};  // not zero for bars, of which two may not be alike
  std::uint64_t accepted_ = 0;
  float mean_gap_ = 0;  // these two are in nanoseconds
  float gap_deviation_ = 0;
  std::uint32_t gaps_learnt_ = 0;
  std::array<std::uint32_t, 64> recent_{};  // fingerprints of the newest ticks

  duration least_leap_{};
  duration step_{};  // zero with no clock
  std::size_t max_gap_ = 1;
  timestamp closed_until_ = before_all;
  std::optional<gated_tick> held_;
  std::vector<leap> leaps_;
  std::optional<abandoned_run> abandoned_;

  // While ticks come out of order, each waits for `delay_`.
  duration delay_{};
  std::uint64_t delay_until_ = 0;  // in accepted ticks
  std::vector<gated_tick> sorting_;
  timestamp passed_ = before_all;

  // A run of ticks that go back in time.
  bool going_back_ = false;
  bool run_is_resend_ = false;
  std::uint32_t run_lost_ = 0;
  std::size_t undone_leap_ = 0;
  std::vector<gated_tick> candidates_;  // for the true clock's return
};

}  // namespace tickfit
