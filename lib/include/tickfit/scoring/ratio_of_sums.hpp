#pragma once
#include <array>
#include <cstddef>
#include <cstdint>

namespace tickfit {

/// What each stretch of time adds to the error of a score. Those of scores that count time from one start can be
/// combined, so that the luck which they share cancels in their difference.
struct batch_errors {
  static constexpr std::size_t slots = 32;

  void add(batch_errors other, double factor) noexcept;
  /// From at most 16 batches, and inflated so that 1.96 deviations give Student's interval. NaN with one batch.
  [[nodiscard]] double variance() const noexcept;
  void join_neighbours() noexcept;

  std::array<double, slots> errors{};
  std::array<double, slots> counts{};
  unsigned slot_bits = 0;  ///< the logarithm of a slot's length
};

/// Σa / Σb over a stream of pairs. They are kept by stretches of time, which allows for forecasts that overlap or
/// depend on each other. Constant memory.
class ratio_of_sums {
public:
  /// `elapsed` is the time since the start, in any unit.
  void add(std::uint64_t elapsed, double above, double below) noexcept;

  [[nodiscard]] std::uint64_t count() const noexcept { return static_cast<std::uint64_t>(total(counts_)); }
  /// Whether there are enough pairs, and Σb is positive.
  [[nodiscard]] bool known() const noexcept;
  [[nodiscard]] double ratio() const noexcept { return total(above_) / total(below_); }
  [[nodiscard]] batch_errors errors() const noexcept;

private:
  using by_slot = std::array<double, batch_errors::slots>;

  [[nodiscard]] static double total(const by_slot& sums) noexcept;

  by_slot above_{};
  by_slot below_{};
  by_slot counts_{};
  unsigned slot_bits_ = 0;
};

}  // namespace tickfit
