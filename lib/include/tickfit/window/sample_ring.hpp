#pragma once
#include "tickfit/core/outcome.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace tickfit {

class state_archive;

/// Fits answer from this many samples on; it is also the shortest window of ticks.
inline constexpr std::size_t min_samples = 250;
/// The same for `ou` on bars.
inline constexpr std::size_t min_bars = 60;
/// The longest window whose total weight fits the 32-bit cells.
inline constexpr std::size_t max_window = (std::size_t{1} << 24U) - 1;
/// Estimators work in blocks of this many samples, and move their grids only between blocks.
inline constexpr std::size_t block_size = 64;
/// `count` rounded up, so that a loop over part of a block has no slow scalar tail.
[[nodiscard]] constexpr std::size_t whole_vectors(std::size_t count) noexcept {
  return (count + 15) / 16 * 16;
}
/// The largest usable value: its fourth power must stay finite.
inline constexpr double max_magnitude = 1e60;
/// The least scale that samples are divided by.
inline constexpr double least_scale = 1 / (max_magnitude * max_magnitude);

/// False for NaN, the infinities and anything past `max_magnitude`.
[[nodiscard]] inline bool usable(double value) noexcept {
  return std::abs(value) <= max_magnitude;
}

/// `previous`, if `value` differs from it only by the rounding error of arithmetic on numbers of the
/// size `magnitude`. Equal mids and spreads must compare equal, or each would count as a tiny move.
[[nodiscard]] inline double snap_equal(double value, double previous, double magnitude) noexcept {
  constexpr double rounding = 4 * std::numeric_limits<double>::epsilon();
  return std::abs(value - previous) <= rounding * std::abs(magnitude) ? previous : value;
}

/// How a split or a roll restates a price, or a sample.
struct linear_map {
  double scale = 1;
  double shift = 0;

  [[nodiscard]] double operator()(double value) const noexcept {
    return std::clamp(value * scale + shift, -max_magnitude, max_magnitude);
  }
  bool operator==(const linear_map&) const = default;
};

/// One byte, so that it passes in a register.
struct sample_marks {
  bool after_break : 1 = false;  ///< no increment or lagged pair may reach back past this sample
  bool after_gap : 1 = false;    ///< ticks were lost on the way to it
  bool carried : 1 = false;      ///< it had no fresh tick
  bool partial : 1 = false;      ///< some of its legs had none
  bool after_night : 1 = false;  ///< the break before it was long enough for the level to have changed
};

/// What an estimator must know of its samples.
struct window_options {
  std::size_t window = 3600;  ///< samples, from `min_samples` (for `ou` on bars, `min_bars`) to `max_window`
  double dt = 1;              ///< one step, in the unit of time that rates are given in
  bool bars = false;          ///< the samples are bars or daily values, free of quote noise
  /// Each sample is the process's mean over a step, as the velocity of an observed integral is.
  /// Estimates are then of the hidden process.
  bool averaged = false;
  std::size_t dimension = 1;
};

/// Returns its argument; throws std::invalid_argument if the window or dt is out of range.
[[nodiscard]] window_options checked(const window_options& options, std::size_t shortest = min_samples);

/// The newest samples of one series, shared by its estimators. Samples are numbered from 0 in order of
/// arrival; the window is [first(), head()), and the block before it stays readable for eviction.
/// O(1) a sample; allocates only on construction. Not thread-safe.
class sample_ring {
public:
  /// This many consecutive samples can be read through one pointer, wherever they start.
  static constexpr std::size_t max_stretch = 2 * block_size;
  static constexpr std::size_t shortest_window = 50;
  static constexpr std::uint16_t longest_run = INT16_MAX;

  /// Throws std::invalid_argument if the window is out of range.
  explicit sample_ring(std::size_t window, std::size_t dimension = 1);

  /// `sample` holds one `usable` value for each coordinate.
  void push(std::span<const double> sample, sample_marks marks = {}) noexcept {
    const std::size_t slot = head_ & mask_;
    for (std::size_t coordinate = 0; coordinate < sample.size(); ++coordinate) {
      const double previous = *values(head_ - 1, coordinate);
      const double value = snap_equal(sample[coordinate], previous, previous);
      // Whether a price moves is a toss-up, and comparing bits needs no branch.
      const std::uint64_t same = std::bit_cast<std::uint64_t>(value) == std::bit_cast<std::uint64_t>(previous) ? 1 : 0;
      last_change_ = std::max(last_change_, head_ & (same - 1));
      store(values_.data() + coordinate * plane_size(), slot, value);
    }
    const bool starts_run = marks.after_break || head_ == 0;
    store(runs_.data(), slot, starts_run ? std::uint16_t{0} : longer_run(*runs(head_ - 1), 1));
    marks_[slot] = marks;
    if (breaks_ + gaps_ + carried_ != 0 && head_ >= window_) count_marks(marks_[(head_ - window_) & mask_], -1);
    count_marks(marks, +1);
    ++head_;
  }

  /// Asks for what the next `push` writes to be brought into the cache.
  void prefetch_head() const noexcept {
    __builtin_prefetch(values(head_));
    __builtin_prefetch(runs(head_));
    __builtin_prefetch(&marks_[head_ & mask_]);
  }
  /// Pushes unmarked scalars, leaving out those that are not `usable`. Returns how many it took.
  std::size_t append(std::span<const double> samples) noexcept;

  void clear() noexcept;
  /// Changes the samples in [first, end) that it still has. Its estimators must then be rebuilt.
  void restate(std::size_t coordinate, const linear_map& change, std::uint64_t first, std::uint64_t end) noexcept;

  [[nodiscard]] std::size_t window() const noexcept { return window_; }
  [[nodiscard]] std::uint64_t head() const noexcept { return head_; }
  [[nodiscard]] std::size_t size() const noexcept { return std::min<std::uint64_t>(head_, window_); }
  [[nodiscard]] std::uint64_t first() const noexcept { return head_ - size(); }
  [[nodiscard]] double newest() const noexcept { return *values(head_ - 1); }

  /// Samples from `index` on, valid for `max_stretch` of them.
  [[nodiscard]] const double* values(std::uint64_t index, std::size_t coordinate = 0) const noexcept {
    return values_.data() + coordinate * plane_size() + (index & mask_);
  }

  /// For each sample from `index` on, how many steps lead up to it without a break (at most `longest_run`).
  [[nodiscard]] const std::uint16_t* runs(std::uint64_t index) const noexcept { return runs_.data() + (index & mask_); }

  [[nodiscard]] sample_marks marks(std::uint64_t index) const noexcept { return marks_[index & mask_]; }

  /// The status and flags that hold for any fit of this window that needs `enough` samples.
  [[nodiscard]] outcome assess(std::size_t enough = min_samples) const noexcept;

  void exchange_state(state_archive& archive);

private:
  [[nodiscard]] std::size_t plane_size() const noexcept { return mask_ + 1 + max_stretch; }

  static std::uint16_t longer_run(std::uint16_t run, std::uint16_t steps) noexcept {
    return static_cast<std::uint16_t>(std::min(static_cast<std::uint16_t>(run + steps), longest_run));
  }

  /// The first slots stand again past the last, which keeps every stretch contiguous.
  template <class T> void store(T* plane, std::size_t slot, T value) const noexcept {
    plane[slot] = value;
    if (slot < max_stretch) plane[slot + mask_ + 1] = value;
  }

  void count_marks(sample_marks marks, int sign) noexcept {
    breaks_ += marks.after_break ? sign : 0;
    gaps_ += marks.after_gap ? sign : 0;
    carried_ += marks.carried ? sign : 0;
  }
  bool try_append_plain(std::span<const double> samples) noexcept;

  std::size_t window_;
  std::size_t mask_;
  std::vector<double> values_;  // a plane for each coordinate
  std::vector<std::uint16_t> runs_;
  std::vector<sample_marks> marks_;
  std::uint64_t head_ = 0;
  std::uint64_t last_change_ = 0;
  int breaks_ = 0;  // these three count marks in the window
  int gaps_ = 0;
  int carried_ = 0;
};

}  // namespace tickfit
