#pragma once

#include "tickfit/core/state_archive.hpp"
#include "tickfit/engine/settings.hpp"

namespace tickfit {

/// When one series' solves fall due: every so many samples, at multiples of a time on a clock, or at the end of each
/// trading day. One that falls due in a break is overdue as soon as time has passed it.
class solve_schedule {
public:
  /// The settings must outlive it. The series' name fixes its offset, if solves are staggered.
  solve_schedule(const series_settings& settings, std::string_view series) noexcept;

  /// Notes a sample, and returns whether a solve is due with it.
  [[nodiscard]] bool see_sample(timestamp time) {
    owed_after_ = due_;
    return time >= due_ && reach(time);
  }
  /// Whether samples wait for a solve that fell due before `time`.
  [[nodiscard]] bool is_overdue(timestamp time) const noexcept { return time > owed_after_; }
  /// Whether a solve on a clock falls due with the sample after this one, and did not with this.
  [[nodiscard]] bool is_due_after(timestamp time) const noexcept { return time + step_ == due_; }
  void note_solve();
  /// When a solve at the end of a trading day became knowable.
  [[nodiscard]] const std::optional<timestamp>& day_end() const noexcept { return day_end_; }
  /// Earlier times may follow.
  void rewind() noexcept;
  void exchange_state(state_archive& archive) { archive(due_, owed_after_, samples_to_go_, day_end_); }

private:
  [[nodiscard]] bool reach(timestamp time);

  timestamp due_ = timestamp::min();         // and stays so where samples are counted
  timestamp owed_after_ = timestamp::max();  // `due_`, while a sample has had no solve
  duration step_;
  const series_settings* settings_;
  std::int64_t offset_ = 0;
  std::int64_t samples_to_go_;
  std::optional<timestamp> day_end_;
};

}  // namespace tickfit
