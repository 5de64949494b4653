#pragma once
#include "tickfit/window/sample_ring.hpp"

#include <array>
#include <optional>

namespace tickfit {

inline constexpr std::size_t most_tested_legs = 8;
/// A number for each leg; those past the last leg are 0.
using leg_values = std::array<double, most_tested_legs>;

/// Reads a ring's samples with their spikes taken out, one sample late. A leap, of over 12 typical moves, is held back
/// until it is known whether it comes straight back. Nothing comes out before 33 samples have given a scale.
/// O(1) a sample; never allocates.
class spike_filter {
public:
  /// A leap that is undone within this many samples starts a run of bad ones.
  static constexpr std::size_t longest_bad_run = 5;

  /// It starts at the ring's sample number `first`.
  explicit spike_filter(std::uint64_t first = 0) noexcept : next_(first) {}

  /// Gives the next sample, a value for each leg, if the ring has enough after it. In its marks, `carried` says that
  /// some leg was in a run of bad values and has been replaced, and `after_gap` that some leg leapt to it and stayed.
  [[nodiscard]] bool next(const sample_ring& ring, std::span<double> values, sample_marks& marks) noexcept;

private:
  struct leg_state {
    double previous = 0;        // as cleaned
    double step_size = 0;       // the running mean of absolute steps
    double move_size = 0;       // likewise, of those that are not zero, and with leaps capped
    std::uint64_t bad_end = 0;  // the first sample after the latest bad run
  };

  void start(const sample_ring& ring, std::size_t legs) noexcept;
  /// The length of the bad run that starts at the next sample: 0 if none does, and empty if it is too early to say.
  [[nodiscard]] std::optional<std::size_t> bad_run_ahead(const sample_ring& ring, std::size_t leg) const noexcept;
  [[nodiscard]] double clean(const sample_ring& ring, std::size_t leg, sample_marks& marks) noexcept;

  std::uint64_t next_;
  bool started_ = false;
  std::array<leg_state, most_tested_legs> states_{};
};

}  // namespace tickfit
