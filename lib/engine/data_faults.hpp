#pragma once

#include "tickfit/core/outcome.hpp"
#include "tickfit/core/state_archive.hpp"
#include "tickfit/engine/snapshot.hpp"

#include <array>
#include <vector>

namespace tickfit {

/// What was wrong with the ticks behind one series' window: moves that may be splits, a clock that jumped, and ticks
/// that were lost. Each flags the estimates until it has left the window.
class data_faults {
public:
  static constexpr std::uint64_t not_yet = UINT64_MAX;

  struct suspect {
    std::uint32_t leg;
    timestamp time;                  ///< of the first price after the move
    std::uint64_t sample = not_yet;  ///< the first that has such a price
    bool is_step = false;            ///< no break lies before that sample
  };

  /// With no `window`, nothing ever leaves.
  explicit data_faults(std::optional<std::size_t> window) noexcept : window_(window.value_or(0)) {}

  void count_tick() noexcept { ++now_.used; }
  void count_ticks(std::uint64_t ticks) noexcept { now_.used += ticks; }
  void count_lost(std::uint32_t ticks) noexcept { now_.lost += ticks; }
  void note_clock_jump() noexcept { clock_jump_ = now_.samples; }
  void note_suspect(std::uint32_t leg, timestamp time);
  void forget_suspect(std::uint32_t leg, timestamp time) noexcept;
  [[nodiscard]] const suspect* find_suspect(std::uint32_t leg, timestamp time) const noexcept;

  /// Call it for each step, before its sample is counted. It has the prices up to `time`. Returns whether its
  /// move may be a split.
  bool see_step(timestamp time, bool after_break) noexcept {
    return !suspects_.empty() && place_suspects(time, after_break);
  }
  /// Returns whether a fault may have left the window.
  [[nodiscard]] bool count_sample() noexcept {
    ++now_.samples;
    if (now_.samples >= next_tally_) [[unlikely]]
      keep_tally();
    return (clock_jump_ != not_yet || !suspects_.empty()) && expire();
  }

  [[nodiscard]] bool has_suspects() const noexcept { return !suspects_.empty(); }
  [[nodiscard]] bool is_newest(const suspect& one) const noexcept { return &one == &suspects_.back(); }
  [[nodiscard]] bool has_clock_jump() const noexcept { return clock_jump_ != not_yet; }
  [[nodiscard]] flag_set flags() const noexcept;

  [[nodiscard]] std::vector<stored_series::fault> stored() const;
  /// Starts again behind a window that has been refilled with this many samples.
  void resume(std::uint64_t samples, std::span<const stored_series::fault> faults);
  void exchange_state(state_archive& archive) { archive(now_, next_tally_, clock_jump_, suspects_, tallies_); }

private:
  struct tally {
    std::uint64_t samples = 0;
    std::uint64_t used = 0;
    std::uint64_t lost = 0;
  };
  static constexpr std::size_t tallies_per_window = 8;

  bool place_suspects(timestamp time, bool after_break) noexcept;
  void keep_tally() noexcept;
  bool expire() noexcept;

  std::size_t window_;
  tally now_;
  std::uint64_t next_tally_ = 0;
  std::uint64_t clock_jump_ = not_yet;  // the first sample after it
  std::vector<suspect> suspects_;
  std::array<tally, tallies_per_window + 1> tallies_{};  // newest first; the last is from before the window
};

}  // namespace tickfit
