#pragma once
#include "tickfit/core/tick.hpp"
#include "tickfit/window/sample_ring.hpp"

#include <optional>
#include <vector>

namespace tickfit {

class state_archive;

/// When a series' samples were taken, for drawing them. On a clock it keeps the time after each break, and
/// without one the time of each sample that `list` can give. With a window it allocates only on construction.
class sample_times {
public:
  static constexpr std::size_t most_listed = 4096;
  static constexpr std::size_t most_breaks = 64;

  struct entry {
    std::uint64_t index = 0;  ///< among all of the series' samples
    timestamp time;
  };

  /// The arguments are those of `series_settings`.
  sample_times(std::optional<duration> step, std::optional<std::size_t> window);

  /// Notes the next sample.
  void push(timestamp time) {
    const bool implied = step_ != duration::zero() ? time == newest_ + step_ : (count_ & (stride_ - 1)) != 0;
    if (!implied) [[unlikely]]
      keep({count_, time});
    newest_ = time;
    ++count_;
  }

  /// The window's samples, oldest first: all, or about `most_listed` evenly spaced and then the newest.
  /// On a clock, those before the last `most_breaks` breaks are left out.
  [[nodiscard]] std::vector<entry> list(const sample_ring& ring) const;
  /// The time of a sample from the first that `list` gives on. Unless `is_exact`, it may be that of one shortly before.
  [[nodiscard]] timestamp time_of(std::uint64_t index) const;
  [[nodiscard]] bool is_exact() const noexcept { return step_ != duration::zero() || stride_ == 1; }
  /// The times of the newest `count` samples, oldest first. Those that it has not kept are only near the true ones.
  [[nodiscard]] std::vector<timestamp> newest(std::size_t count) const;

  void exchange_state(state_archive& archive);

private:
  void keep(entry next);

  duration step_;  // zero with no clock
  timestamp newest_ = timestamp::min();
  std::uint64_t count_ = 0;
  std::uint64_t stride_ = 1;  // a power of two
  std::size_t capacity_ = 0;  // zero if every sample stays in the window
  std::size_t oldest_ = 0;
  std::vector<entry> kept_;  // a ring, once it is full
};

}  // namespace tickfit
